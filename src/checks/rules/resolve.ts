import { posix } from "node:path";
import { cached } from "../../graph/collections.js";
import type { Graph } from "../../graph/types.js";
import { selfAndParents } from "../../repo/paths.js";
import {
  type Container,
  type Definition,
  instanceStep,
  type Reference,
  type SharedFacts,
  type Table,
} from "./facts.js";
import { moduleAt, pythonModule } from "./python/modules.js";

export type Value =
  | { kind: "module"; file: string }
  | { kind: "definition"; file: string; definition: Definition; holder?: Container }
  | { kind: "instance"; file: string; definition: Container };

export type Resolution = Value | { kind: "missing"; name: string; owner: Value } | { kind: "unknown" };

type Ancestor = { file: string; definition: Container };

export interface Resolver {
  resolve(file: string, reference: Reference | null): Resolution;
  /** A class and then its bases, nearest first. `complete` is false when some base is not in the repository. */
  lineage(file: string, definition: Container): { classes: Ancestor[]; complete: boolean };
}

const unknown = { kind: "unknown" } as const;

/** Longer chains of aliases, re-exports or bases than this are not followed. */
const deepest = 100;

/** Follows references across files. It answers `missing` only when every place that could hold the name is known. */
export function resolverOf(
  facts: ReadonlyMap<string, SharedFacts>,
  paths: ReadonlySet<string>,
  graph: Graph,
): Resolver {
  const targets = new Map<string, Map<string, string>>();
  const exported = new Map<string, Resolution>();
  const lineages = new Map<Container, ReturnType<Resolver["lineage"]>>();
  const following = new Set<Reference>();
  let depth = 0;
  const stems = new Set(
    [...paths].flatMap((path) => [...selfAndParents(posix.dirname(path)), path.replace(/\.[^/]*$/, "")]),
  );

  function resolve(file: string, reference: Reference | null): Resolution {
    if (!reference || following.has(reference) || following.size > deepest) return unknown;
    following.add(reference);
    let value = rootOf(file, reference);
    for (const step of reference.path) {
      // Only the last step is reported as missing: each earlier one is a use of its own.
      value = value.kind === "missing" || value.kind === "unknown" ? unknown : memberOf(value, step);
    }
    following.delete(reference);
    return value;
  }

  function deeper<T>(step: () => T, orElse: T): T {
    if (depth > deepest) return orElse;
    depth++;
    const result = step();
    depth--;
    return result;
  }

  /** A name that is missing behind an alias is the alias's fault, and is reported there. */
  function follow(file: string, reference: Reference | null): Resolution {
    const value = resolve(file, reference);
    return value.kind === "missing" ? unknown : value;
  }

  function rootOf(file: string, reference: Reference): Resolution {
    if ("module" in reference) return moduleOf(file, reference.module);
    const definition = facts.get(file)?.definitions[reference.definition];
    return definition ? { kind: "definition", file, definition } : unknown;
  }

  function moduleOf(importer: string, specifier: string): Resolution {
    const file = specifier === "" ? importer : targetOf(importer, specifier);
    const module = file === undefined ? undefined : facts.get(file)?.module;
    if (file === undefined || !module) return unknown;
    return module.whole ? follow(file, module.whole) : { kind: "module", file };
  }

  function targetOf(importer: string, specifier: string): string | undefined {
    if (importer.endsWith(".py")) return pythonModule(importer, specifier, paths);
    // A loader's query changes what a module is.
    if (/[?!]/.test(specifier)) return undefined;
    const sure = () =>
      graph.imports(importer).flatMap((edge) => (edge.guess ? [] : [[edge.specifier, edge.target] as const]));
    return cached(targets, importer, () => new Map(sure())).get(specifier);
  }

  function memberOf(owner: Value, name: string): Resolution {
    if (owner.kind === "module") {
      const key = `${owner.file}\0${name}`;
      return cached(exported, key, () => {
        exported.set(key, unknown);
        return deeper(() => exportOf(owner, name), unknown);
      });
    }
    const { file, definition } = owner;
    // An ES module sees a CommonJS module's whole value as its default export.
    if (name === "default" && owner.kind === "definition" && isWhole(file, definition)) return owner;
    if (definition.kind === "function") return unknown;
    if (name === instanceStep) {
      return owner.kind === "definition" && definition.kind === "class"
        ? { kind: "instance", file, definition }
        : unknown;
    }
    const { classes, complete } = lineage(file, definition);
    for (const each of classes) {
      const table: Table = owner.kind === "instance" ? each.definition.instance : each.definition.members;
      if (!Object.hasOwn(table, name)) continue;
      const value = follow(each.file, table[name] ?? null);
      return value.kind === "definition" ? { ...value, holder: definition } : value;
    }
    const closed = complete && name !== "constructor" && !classes.some((each) => each.definition.open);
    return closed ? { kind: "missing", name, owner } : unknown;
  }

  function isWhole(file: string, definition: Definition): boolean {
    const whole = follow(file, facts.get(file)?.module.whole ?? null);
    const hasDefault = definition.kind !== "function" && Object.hasOwn(definition.members, "default");
    return whole.kind === "definition" && whole.definition === definition && !hasDefault;
  }

  function exportOf(owner: Value, name: string): Resolution {
    const { file } = owner;
    const { exports, stars, open, format } = (facts.get(file) as SharedFacts).module;
    const own = Object.hasOwn(exports, name) ? follow(file, exports[name] ?? null) : undefined;
    if (own && own.kind !== "unknown") return own;
    const stem = posix.join(posix.dirname(file), name);
    if (file.endsWith("__init__.py") && stems.has(stem)) {
      const submodule = own ? undefined : moduleAt(stem, paths);
      return submodule && facts.has(submodule) ? { kind: "module", file: submodule } : unknown;
    }
    if (own || name === instanceStep) return unknown;
    if (name === "default" && format === "commonjs") return owner;
    const passedOn = (name === "default" && format === "esm" ? [] : stars).map((star) => {
      const module = moduleOf(file, star);
      return module.kind === "module" ? memberOf(module, name) : unknown;
    });
    const found = passedOn.filter(({ kind }) => kind !== "missing");
    if (found.length > 0) return found.length === 1 ? (found[0] as Resolution) : unknown;
    return open ? unknown : { kind: "missing", name, owner };
  }

  function lineage(file: string, definition: Container): ReturnType<Resolver["lineage"]> {
    return cached(lineages, definition, () => {
      const self = { file, definition };
      const alone = { classes: [self], complete: false };
      lineages.set(definition, alone);
      const lines: Ancestor[][] = [];
      let complete = true;
      for (const reference of definition.bases) {
        const base = follow(file, reference);
        const held = base.kind === "definition" && base.definition.kind === "class" ? base.definition : undefined;
        const above = held && "file" in base ? deeper(() => lineage(base.file, held), undefined) : undefined;
        if (above) lines.push(above.classes);
        complete = above?.complete ?? false;
        if (!complete) break;
      }
      const merged = linearised(lines);
      return merged && merged.length < deepest ? { classes: [self, ...merged], complete } : alone;
    });
  }

  return { resolve, lineage };
}

/** Python's C3 order of the bases' lineages. Undefined where they disagree. */
function linearised(lineages: Ancestor[][]): Ancestor[] | undefined {
  if (lineages.length < 2) return lineages[0] ?? [];
  const merged: Ancestor[] = [];
  for (let lines = lineages; lines.length > 0 && merged.length < deepest; ) {
    const waiting = new Set(lines.flatMap((line) => line.slice(1).map(({ definition }) => definition)));
    const next = lines.find(([head]) => head && !waiting.has(head.definition))?.[0];
    if (!next) return undefined;
    merged.push(next);
    lines = lines
      .map((line) => line.filter(({ definition }) => definition !== next.definition))
      .filter((line) => line.length > 0);
  }
  return merged;
}
