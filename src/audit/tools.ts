import { z } from "zod";
import type { Tool } from "../agents/types.js";
import { graphQueries } from "../graph/queries.js";
import type { Graph } from "../graph/types.js";
import { tryScript } from "../sandbox/try.js";
import type { Lab } from "./lab.js";
import type { Source } from "./source.js";

const linesPerRead = 600;
const mostHits = 100;

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool as unknown as Tool;
}

/** For a model that has no way of its own to read the snapshot. */
export function readingTools(source: Source): Tool[] {
  const under = (prefix = ""): string[] =>
    source.snapshot.files.map(({ path }) => path).filter((path) => path.startsWith(prefix.replace(/^\.(\/|$)/, "")));
  return [
    defineTool({
      // Not `read_file`: Gemini CLI hides a tool that has the name of one of its own.
      name: "read_source",
      description: `Reads up to ${linesPerRead} numbered lines of a file of the repository.`,
      input: z.object({ path: z.string(), startLine: z.int().positive().optional() }),
      async run({ path, startLine = 1 }) {
        const file = source.resolve(path);
        return file
          ? source.show({ file, startLine, endLine: startLine + linesPerRead - 1 })
          : `There is no file ${path}.`;
      },
    }),
    defineTool({
      name: "list_files",
      description: "Lists the repository's files, or those whose path starts with `under`.",
      input: z.object({ under: z.string().optional() }),
      run: async (input) => firstHits(under(input.under)),
    }),
    defineTool({
      name: "search",
      description: "Finds the lines that hold a literal text, ignoring case.",
      input: z.object({ text: z.string().min(1), under: z.string().optional() }),
      async run(input) {
        const wanted = input.text.toLowerCase();
        const hitsIn = (file: string): string[] =>
          (source.text(file).toLowerCase().includes(wanted) ? source.lines(file) : []).flatMap((line, index) =>
            line.toLowerCase().includes(wanted) ? `${file}:${index + 1}: ${line.trim().slice(0, 200)}` : [],
          );
        return firstHits(under(input.under).flatMap(hitsIn));
      },
    }),
  ];
}

export function graphTools(getGraph: () => Promise<Graph>): Tool[] {
  return graphQueries.map((query) => ({
    name: `graph_${query.name.replaceAll("-", "_")}`,
    description: query.description,
    input: query.input,
    run: async (input) => firstHits(query.lines(query.run(await getGraph(), input))),
  }));
}

export function experimentTool(lab: Lab): Tool {
  return defineTool({
    name: "try_script",
    description:
      "Runs a throwaway script in a sandboxed copy of the repository, with no network, and returns its output. The script stands in the repository's root, so import the code by relative path.",
    input: z.object({
      source: z.string().min(1),
      language: z.string().optional().describe("js, cjs, ts, python, go or sh. Guessed when left out."),
      path: z.string().optional().describe("Where the script should stand instead, relative to the root."),
    }),
    run: (script, signal) => lab.use((workspace) => tryScript(workspace, script, signal)),
  });
}

function firstHits(hits: string[]): string {
  const rest = hits.length > mostHits ? [`…and ${hits.length - mostHits} more. Narrow the query to see them.`] : [];
  return [...hits.slice(0, mostHits), ...rest].join("\n") || "Nothing found.";
}
