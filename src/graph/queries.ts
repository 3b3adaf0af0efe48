import { z } from "zod";
import { count } from "../contract/words.js";
import { isTestPath } from "../repo/paths.js";
import { cached, compareText } from "./collections.js";
import { relatedMethods, withConstructors } from "./dispatch.js";
import { lookUp } from "./lookup.js";
import { findRoute } from "./routes.js";
import type { CallEdge, Graph, GraphSymbol } from "./types.js";

/** One question about the graph, for the command line and for MCP. */
export interface GraphQuery<Input = Record<string, unknown>, Result = Record<string, unknown>> {
  name: string;
  description: string;
  input: z.ZodObject;
  /** Takes what `input` parsed and returns plain JSON. Throws a `UsageError` for an unknown or ambiguous symbol. */
  run(graph: Graph, input: Input): Result;
  lines(result: Result): string[];
}

function query<Input extends z.ZodObject, Result extends Record<string, unknown>>(
  definition: GraphQuery<z.output<Input>, Result> & { input: Input },
): GraphQuery {
  return definition as GraphQuery;
}

const subject = z.string().min(1).describe("A name, Class.method, path/to/file#name, or a file's path.");
const subjects = z.array(subject).min(1);
const limit = z.number().int().min(1).optional().describe("List at most this many. `total` counts them all.");

const callers = query({
  name: "callers",
  description: "Where a function, method or class is called, including through a method that it overrides.",
  input: z.object({ symbol: subject, limit }),
  run(graph, input) {
    const { id, file, symbols, isFile } = lookUp(graph, input.symbol);
    const overridden = isFile ? [] : symbols.flatMap((symbol) => [...relatedMethods(graph, symbol, "above")]);
    const own = isFile ? symbols : withConstructors(graph, symbols);
    // Each target, and whether it only may stand for the subject.
    const targets = new Map([...overridden, ...own.map((symbol) => [symbol, false] as const)]);
    const calls = [...new Set([...targets.keys()].map((target) => target.file))]
      .flatMap((each) => graph.callsInto(each))
      .filter((call) => targets.has(call.to) && !(isFile && call.file === file))
      .map((call) => (targets.get(call.to) ? { ...call, guess: true } : call))
      .sort((a, b) => +a.guess - +b.guess || compareText(a.file, b.file) || a.line - b.line);
    return { symbol: id, total: calls.length, callers: calls.slice(0, input.limit).map(describeCall) };
  },
  lines: ({ symbol, total, callers }) => [
    `${count(total, "call")} of ${symbol}`,
    ...callers.map(({ file, line, from, to, guess }) => {
      const through = to.replace(/~\d+$/, "") === symbol.replace(/~\d+$/, "") ? "" : ` calls ${nameIn(to)}`;
      return `  ${file}:${line}  ${from ? nameIn(from) : "(top level)"}${through}${guessed(guess)}`;
    }),
    ...leftOut(total, callers),
  ],
});

const callees = query({
  name: "callees",
  description: "What a function, class or file calls in this repository.",
  input: z.object({ symbol: subject, limit }),
  run(graph, input) {
    const found = lookUp(graph, input.symbol);
    const calls = found.isFile ? graph.callsFrom(found.file) : callsWithin(graph, found.symbols);
    return { symbol: found.id, total: calls.length, callees: calls.slice(0, input.limit).map(describeCall) };
  },
  lines: ({ symbol, total, callees }) => [
    `${count(total, "call")} from ${symbol}`,
    ...callees.map(({ file, line, to, guess }) => `  ${file}:${line}  ${to}${guessed(guess)}`),
    ...leftOut(total, callees),
  ],
});

const impact = query({
  name: "impact",
  description: "The files that depend on these, directly or not, nearest first. A symbol stands for its file.",
  input: z.object({
    files: subjects,
    depth: z.number().int().min(1).optional().describe("Follow at most this many steps."),
    limit,
  }),
  run(graph, input) {
    const files = filesOf(graph, input.files);
    const reached = graph.impact(files, input.depth);
    return { files, total: reached.length, impact: reached.slice(0, input.limit) };
  },
  lines: ({ files, total, impact }) => [
    `A change to ${files.join(", ")} can affect ${count(total, "other file")}`,
    ...impact.map(withDistance),
    ...leftOut(total, impact),
  ],
});

const testsFor = query({
  name: "tests-for",
  description: "The test files that reach these files, nearest first. A symbol stands for its file.",
  input: z.object({ files: subjects, limit }),
  run(graph, input) {
    const files = filesOf(graph, input.files);
    const tests = graph.testsFor(files);
    return { files, total: tests.length, tests: tests.slice(0, input.limit) };
  },
  lines: ({ files, total, tests }) => [
    `${count(total, "test file")} for ${files.join(", ")}`,
    ...tests.map(withDistance),
    ...leftOut(total, tests),
  ],
});

const hubs = query({
  name: "hubs",
  description: "The symbols that most other files call. Tests and guessed calls are not counted.",
  input: z.object({ limit: z.number().int().min(1).optional().describe("How many to list; 20 unless given.") }),
  run(graph, { limit = 20 }) {
    const tallies = new Map<GraphSymbol, { files: Set<string>; calls: number }>();
    for (const file of graph.files().filter((each) => !isTestPath(each))) {
      for (const { to, guess } of graph.callsFrom(file)) {
        if (guess || to.file === file) continue;
        const tally = cached(tallies, to, () => ({ files: new Set<string>(), calls: 0 }));
        tally.files.add(file);
        tally.calls++;
      }
    }
    const ranked = [...tallies]
      .map(([{ id, file, startLine }, { files, calls }]) => ({
        symbol: id,
        file,
        line: startLine,
        files: files.size,
        calls,
      }))
      .sort((a, b) => b.files - a.files || b.calls - a.calls || compareText(a.symbol, b.symbol));
    return { total: ranked.length, hubs: ranked.slice(0, limit) };
  },
  lines: ({ total, hubs }) => [
    `${count(total, "symbol")} called from other files`,
    ...hubs.map(({ symbol, files, calls }) => `  ${symbol}  ${count(calls, "call")} from ${count(files, "file")}`),
    ...leftOut(total, hubs),
  ],
});

const path = query({
  name: "path",
  description: "The shortest chain of calls from one symbol to another, or of imports from one file to another.",
  input: z.object({ from: subject, to: subject }),
  run(graph, input) {
    const [from, to] = [lookUp(graph, input.from), lookUp(graph, input.to)];
    const hops = findRoute(graph, from, to);
    return { from: from.id, to: to.id, found: hops !== undefined, hops: hops ?? [] };
  },
  lines: ({ from, to, found, hops }) => [
    `${found ? count(hops.length, "step") : "No path"} from ${from} to ${to}`,
    ...hops.map((hop) => `  ${hop.file}:${hop.line}  ${nameIn(hop.from)} ${hop.how} ${hop.to}${guessed(hop.guess)}`),
  ],
});

export const graphQueries: GraphQuery[] = [callers, callees, impact, testsFor, hubs, path];

function describeCall({ file, line, from, to, guess }: CallEdge) {
  return { file, line, from: from?.id ?? null, to: to.id, guess };
}

/** A type's methods may stand outside it, and in other files. */
function callsWithin(graph: Graph, subjects: GraphSymbol[]): CallEdge[] {
  const symbols = subjects.flatMap((symbol) => [symbol, ...graph.members(symbol)]);
  return [...new Set(symbols.map(({ file }) => file))]
    .flatMap((file) => graph.callsFrom(file))
    .filter(({ from }) => from && isWithin(from, symbols));
}

function isWithin(inner: GraphSymbol, symbols: GraphSymbol[]): boolean {
  const { container, startLine, endLine } = inner;
  const holds = (outer: GraphSymbol) =>
    container !== undefined &&
    inner.file === outer.file &&
    container !== outer.container &&
    outer.startLine <= startLine &&
    endLine <= outer.endLine;
  return symbols.some((outer) => outer === inner || holds(outer));
}

function filesOf(graph: Graph, queries: string[]): string[] {
  return [...new Set(queries.map((each) => lookUp(graph, each).file))];
}

const nameIn = (id: string) => id.slice(id.indexOf("#") + 1);
const guessed = (guess: boolean) => (guess ? "  (guess)" : "");
const withDistance = ({ file, distance }: { file: string; distance: number }) => `  ${distance}  ${file}`;
const leftOut = (total: number, shown: unknown[]) =>
  total > shown.length ? [`  and ${total - shown.length} more`] : [];
