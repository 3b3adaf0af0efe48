import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Tool } from "../agents/types.js";
import { Source } from "../audit/source.js";
import { experimentTool, graphTools, readingTools } from "../audit/tools.js";
import { openWorkbench } from "../audit/workbench.js";
import { messageOf } from "../contract/errors.js";
import { version } from "../contract/package.js";
import { buildGraph, graphOfRepository } from "../graph/index.js";
import { foldersAt, snapshotGraphDir } from "../jobs/folders.js";
import { hostTools } from "./host-tools.js";

/** Serves the user's coding agent: the graph of the working tree, the findings, and the host's side of a run. */
export async function serveRepository(cwd: string | undefined, signal: AbortSignal): Promise<void> {
  const { repository, folders } = await foldersAt(cwd);
  // Brought up to date for each query, because the agent edits files between them.
  const graph = () => graphOfRepository(repository, { cacheDir: folders.cache });
  await serve([...graphTools(graph), ...hostTools(repository.root)], signal);
}

/** Serves the model that works on one job: the run's snapshot, its graph, and experiments. Nothing of other jobs. */
export async function serveJob(cwd: string | undefined, signal: AbortSignal): Promise<void> {
  const { repository, folders } = await foldersAt(cwd);
  const bench = await openWorkbench(repository, { preferRun: true });
  try {
    let graph: ReturnType<typeof buildGraph> | undefined;
    const getGraph = () => {
      graph ??= buildGraph(bench.snapshot, { cacheDir: snapshotGraphDir(folders) });
      return graph;
    };
    await serve(
      [
        ...readingTools(new Source(bench.snapshot)),
        ...graphTools(getGraph),
        ...(bench.lab ? [experimentTool(bench.lab)] : []),
      ],
      signal,
    );
  } finally {
    await bench.close();
  }
}

/** Resolves when the client hangs up or `signal` aborts. */
async function serve(tools: Tool[], signal: AbortSignal): Promise<void> {
  const server = new McpServer({ name: "redhanded", version });
  for (const { name, description, input, run } of tools) {
    server.registerTool(name, { description, inputSchema: input }, async (values, call) => {
      try {
        return { content: [{ type: "text", text: await run(values, call.signal) }] };
      } catch (error) {
        return { content: [{ type: "text", text: messageOf(error) }], isError: true };
      }
    });
  }
  const ended = new Promise((resolve) => {
    process.stdin.once("end", resolve);
    signal.addEventListener("abort", resolve);
  });
  await server.connect(new StdioServerTransport());
  await ended;
  await server.close();
}
