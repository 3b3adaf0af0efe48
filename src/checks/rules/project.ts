import { addTo, cached, cachedBriefly, once } from "../../graph/collections.js";
import { lineFinder } from "../../graph/lines.js";
import type { Graph } from "../../graph/types.js";
import { readText } from "../../repo/text.js";
import type { Snapshot } from "../../repo/types.js";
import {
  type Callable,
  type CallFact,
  type Container,
  instanceStep,
  type NamedString,
  type SharedFacts,
  type Use,
} from "./facts.js";
import { type Resolution, type Resolver, resolverOf, type Value } from "./resolve.js";

/** The facts of every file, and what can be worked out from them. Each index is built on first use. */
export interface Project extends Resolver {
  snapshot: Snapshot;
  graph: Graph;
  paths: ReadonlySet<string>;
  facts: ReadonlyMap<string, SharedFacts>;
  text(file: string): string;
  lineOf(file: string, offset: number): number;
  /** Whether any file lists the name there. */
  anyFile(list: "assigned" | "patched" | "defined" | "written", name: string): boolean;
  /** The strings that a variable or property of this name is given, anywhere. */
  valuesOf(subject: string): Map<string, NamedString & { file: string }>;
  /** Whether a subclass has its own member of this name. */
  isOverridden(definition: Container, name: string): boolean;
  /** The files in a folder, by their paths. */
  filesIn(dir: string): string[];
}

export interface LinkedCall extends CallFact {
  file: string;
  target: Callable;
  targetFile: string;
}

export interface LinkedUse extends Use {
  file: string;
  name: string;
  owner: Value;
}

export function projectOf(snapshot: Snapshot, graph: Graph, facts: ReadonlyMap<string, SharedFacts>): Project {
  const paths = new Set([...snapshot.files, ...snapshot.skipped].map(({ path }) => path));
  const resolver = resolverOf(facts, paths, graph);
  const texts = new Map<string, string>();
  const lines = new Map<string, (offset: number) => number>();
  const lists = new Map<string, Set<string>>();
  const text = (file: string) => cachedBriefly(texts, file, () => readText(snapshot, file));
  const values = once(() => {
    const bySubject = new Map<string, ReturnType<Project["valuesOf"]>>();
    for (const [file, { strings }] of facts) {
      for (const given of strings.given) {
        const known = cached(bySubject, given.subject, () => new Map());
        if (!known.has(given.value)) known.set(given.value, { ...given, file });
      }
    }
    return bySubject;
  });
  const overrides = once(() => {
    const names = new Map<Container, Set<string>>();
    for (const [file, { definitions }] of facts) {
      for (const definition of definitions) {
        if (definition.kind !== "class") continue;
        for (const base of resolver.lineage(file, definition).classes.slice(1)) {
          const below = cached(names, base.definition, () => new Set());
          for (const name of [...Object.keys(definition.instance), ...Object.keys(definition.members)]) below.add(name);
        }
      }
    }
    return names;
  });
  const folders = once(() => {
    const byFolder = new Map<string, string[]>();
    for (const path of paths) addTo(byFolder, path.slice(0, Math.max(0, path.lastIndexOf("/"))) || ".", path);
    return byFolder;
  });
  const listOf = (list: Parameters<Project["anyFile"]>[0]) =>
    new Set([...facts.values()].flatMap((each) => (list === "written" ? each.strings.written : each[list])));
  return {
    ...resolver,
    snapshot,
    graph,
    paths,
    facts,
    text,
    lineOf: (file, offset) => cachedBriefly(lines, file, () => lineFinder(text(file)))(offset),
    anyFile: (list, name) => cached(lists, list, () => listOf(list)).has(name),
    valuesOf: (subject) => values().get(subject) ?? new Map(),
    isOverridden: (definition, name) => overrides().get(definition)?.has(name) ?? false,
    filesIn: (dir) => folders().get(dir) ?? [],
  };
}

/** The calls of a file whose callee is known for certain. */
export function linkedCalls(file: string, calls: CallFact[], project: Project): LinkedCall[] {
  const edges = once(
    () => new Map(project.graph.callsFrom(file).map((edge) => [`${edge.line} ${edge.to.name}`, edge])),
  );
  return calls.flatMap((call) => {
    const { callee } = call;
    if (typeof callee !== "string") {
      const found = certainFunction(file, callee, project);
      return found ? { ...call, ...found, file } : [];
    }
    const edge = edges().get(`${call.line} ${callee}`);
    if (!edge || edge.guess) return [];
    const { file: targetFile, startLine } = edge.to;
    const target = project.facts
      .get(targetFile)
      ?.definitions.find((each) => each.kind === "function" && each.line === startLine && each.name === callee);
    return target?.kind === "function" ? { ...call, file, target, targetFile } : [];
  });
}

/** The function that a reference means, unless a subclass or an assignment may have put another in its place. */
export function certainFunction(file: string, reference: Use["reference"], project: Project) {
  let value: Resolution = project.resolve(file, reference);
  if (file.endsWith(".py") && value.kind === "definition" && value.definition.kind === "class") {
    value = project.resolve(file, { ...reference, path: [...reference.path, instanceStep, "constructor"] });
  }
  if (value.kind !== "definition" || value.definition.kind !== "function") return undefined;
  const name = reference.path.at(-1) ?? "";
  const replaceable = value.holder && name !== "constructor";
  if (replaceable && (project.anyFile("assigned", name) || project.isOverridden(value.holder as Container, name))) {
    return undefined;
  }
  return { target: value.definition, targetFile: value.file };
}
