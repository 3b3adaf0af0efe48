import { posix } from "node:path";
import { cached } from "../../graph/collections.js";
import type { Graph } from "../../graph/types.js";
import { type Container, type Definition, type Facts, instanceStep, type Reference, type Table } from "./facts.js";
import { moduleAt, pythonModule } from "./python/modules.js";

export type Value =
  | { kind: "module"; file: string }
  | { kind: "definition"; file: string; definition: Definition; holder?: Container }
  | { kind: "instance"; file: string; definition: Container };

export type Resolution = Value | { kind: "missing"; name: string; owner: Value } | { kind: "unknown" };

export interface Resolver {
  resolve(file: string, reference: Reference | null): Resolution;
  /** A class and then its bases, nearest first. `complete` is false when some base is not in the repository. */
  lineage(
    file: string,
    definition: Container,
  ): { classes: { file: string; definition: Container }[]; complete: boolean };
}

const unknown = { kind: "unknown" } as const;

/** Follows references across files. It answers `missing` only when every place that could hold the name is known. */
export function resolverOf(facts: ReadonlyMap<string, Facts>, paths: ReadonlySet<string>, graph: Graph): Resolver {
  const targets = new Map<string, Map<string, string>>();
  const exported = new Map<string, Resolution>();
  const lineages = new Map<Container, ReturnType<Resolver["lineage"]>>();
  const following = new Set<Reference>();
  const stems = new Set([...paths].flatMap((path) => [posix.dirname(path), path.replace(/\.[^/]*$/, "")]));

  function resolve(file: string, reference: Reference | null): Resolution {
    if (!reference || following.has(reference)) return unknown;
    following.add(reference);
    let value = rootOf(file, reference);
    for (const step of reference.path) {
      // Only the last step is reported as missing: each earlier one is a use of its own.
      value = value.kind === "missing" || value.kind === "unknown" ? unknown : memberOf(value, step);
    }
    following.delete(reference);
    return value;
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
        return exportOf(owner, name);
      });
    }
    const { file, definition } = owner;
    // An ES module sees a CommonJS module's whole value as its default export.
    if (name === "default" && owner.kind === "definition" && facts.get(file)?.module.whole) return owner;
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

  function exportOf(owner: Value, name: string): Resolution {
    const { file } = owner;
    const { exports, stars, open, format } = (facts.get(file) as Facts).module;
    const own = Object.hasOwn(exports, name) ? follow(file, exports[name] ?? null) : undefined;
    if (own && own.kind !== "unknown") return own;
    const stem = posix.join(posix.dirname(file), name);
    if (file.endsWith("__init__.py") && stems.has(stem)) {
      const submodule = own ? undefined : moduleAt(stem, paths);
      return submodule && facts.has(submodule) ? { kind: "module", file: submodule } : unknown;
    }
    if (own || name === instanceStep) return unknown;
    if (name === "default" && format === "commonjs") return owner;
    const passedOn = (name === "default" ? [] : stars).map((star) => {
      const module = moduleOf(file, star);
      return module.kind === "module" ? memberOf(module, name) : unknown;
    });
    const found = passedOn.filter(({ kind }) => kind !== "missing");
    if (found.length > 0) return found.length === 1 ? (found[0] as Resolution) : unknown;
    return open ? unknown : { kind: "missing", name, owner };
  }

  function lineage(file: string, definition: Container): ReturnType<Resolver["lineage"]> {
    return cached(lineages, definition, () => {
      const result = { classes: [{ file, definition }], complete: false };
      lineages.set(definition, result);
      const bases = definition.bases.map((base) => follow(file, base));
      for (const base of bases) {
        if (base.kind !== "definition" || base.definition.kind !== "class") return result;
        const above = lineage(base.file, base.definition);
        // A shared ancestor comes after all the classes that derive from it.
        const isAbove = (each: { definition: Container }) =>
          above.classes.some((it) => it.definition === each.definition);
        result.classes = [...result.classes.filter((each) => !isAbove(each)), ...above.classes];
        if (!above.complete) return result;
      }
      result.complete = true;
      return result;
    });
  }

  return { resolve, lineage };
}
