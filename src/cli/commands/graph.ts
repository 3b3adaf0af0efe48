import { existsSync, realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import type { Command } from "commander";
import type { GraphQuery } from "../../graph/queries.js";
import { type OutputFlags, wholeNumber, withFolder, withJson } from "../flags.js";
import { interruptSignal } from "../interrupt.js";
import { printJson, printLines } from "../output.js";

interface Options extends OutputFlags {
  limit?: number;
  depth?: number;
}

const symbolHelp = "a name, Class.method, path/to/file#name, or a file";

export function addGraphCommand(program: Command): void {
  const graph = program.command("graph").description("ask the code graph who calls, imports and tests what");
  const add = (name: string, description: string) => withFolder(withJson(graph.command(name).description(description)));
  const addList = (name: string, description: string) =>
    add(name, description).option("--limit <n>", "list at most this many", wholeNumber(1));

  add("build", "bring the graph up to date; the other commands do so too").action(build);
  addList("callers", "where a symbol is called")
    .argument("<symbol>", symbolHelp)
    .action((symbol: string, options: Options) => ask("callers", options, (rooted) => ({ symbol: rooted(symbol) })));
  addList("callees", "what a symbol calls")
    .argument("<symbol>", symbolHelp)
    .action((symbol: string, options: Options) => ask("callees", options, (rooted) => ({ symbol: rooted(symbol) })));
  addList("impact", "the files that depend on these, nearest first")
    .argument("<files...>", "files, or symbols that stand for their files")
    .option("--depth <n>", "follow at most this many steps", wholeNumber(1))
    .action((files: string[], options: Options) => ask("impact", options, (rooted) => ({ files: files.map(rooted) })));
  addList("tests-for", "the test files that reach these, nearest first")
    .argument("<files...>", "files, or symbols that stand for their files")
    .action((files: string[], options: Options) =>
      ask("tests-for", options, (rooted) => ({ files: files.map(rooted) })),
    );
  addList("hubs", "the symbols that most other files call").action((options: Options) =>
    ask("hubs", options, () => ({})),
  );
  add("path", "the shortest chain of calls, or of imports between two files")
    .argument("<from>", symbolHelp)
    .argument("<to>", symbolHelp)
    .action((from: string, to: string, options: Options) =>
      ask("path", options, (rooted) => ({ from: rooted(from), to: rooted(to) })),
    );
}

async function openGraph(options: Options) {
  const [{ locateRepository }, { cacheDirFor }, { graphOfRepository }] = await Promise.all([
    import("../../repo/locate.js"),
    import("../../jobs/folders.js"),
    import("../../graph/index.js"),
  ]);
  const cwd = resolve(options.C ?? ".");
  const { repository } = await locateRepository([], cwd);
  const graph = await graphOfRepository(repository, { cacheDir: cacheDirFor(repository), signal: interruptSignal() });

  /** A path may be given from the current folder, where the graph wants it from the root. */
  function rooted(argument: string): string {
    const isFile = (path: string): boolean => /\.\w+$/.test(path) && existsSync(resolve(cwd, path));
    // A path may hold a `#` of its own.
    const path = [...argument.matchAll(/#|$/g)].map(({ index }) => argument.slice(0, index)).find(isFile);
    if (path === undefined) return argument;
    const fromRoot = relative(repository.root, realpathSync.native(resolve(cwd, path)));
    return fromRoot.replaceAll(sep, "/") + argument.slice(path.length);
  }
  return { graph, rooted };
}

async function build(options: Options) {
  const { graph } = await openGraph(options);
  const { summary } = graph;
  const failures = graph.failures();
  if (options.json) return printJson({ schemaVersion: 1, ...summary, failures });
  printLines([
    `Files: ${summary.files} (${summary.parsed} parsed now, ${summary.relinked} linked now)`,
    `Symbols: ${summary.symbols}, imports: ${summary.imports}, calls: ${summary.calls}`,
    ...failures.map(({ file, reason }) => `Not parsed: ${file}: ${reason}`),
  ]);
}

async function ask(name: string, options: Options, inputOf: (rooted: (argument: string) => string) => object) {
  const [{ graph, rooted }, { graphQueries }] = await Promise.all([
    openGraph(options),
    import("../../graph/queries.js"),
  ]);
  const query = graphQueries.find((each) => each.name === name) as GraphQuery;
  const result = query.run(graph, { ...inputOf(rooted), limit: options.limit, depth: options.depth });
  if (options.json) printJson({ schemaVersion: 1, ...result });
  else printLines(query.lines(result));
}
