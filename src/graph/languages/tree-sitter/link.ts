import type { FileLinks, SymbolRef } from "../language.js";
import { CallResolver } from "./calls.js";
import type { Import } from "./facts.js";
import { Names } from "./names.js";
import type { Entry, Table, Unit } from "./table.js";

/** Returns the function that resolves one file's references. */
export function linker(table: Table): (file: string) => FileLinks {
  const names = new Names(table);
  return (file) => {
    const unit = table.units.get(file);
    return unit ? linkUnit(table, names, unit) : { imports: [], calls: [], inherits: [] };
  };
}

function linkUnit(table: Table, names: Names, unit: Unit): FileLinks {
  const clauses = unit.detail.imports.filter((clause) => !clause.silent);
  const imports = clauses.flatMap((clause) => importEdges(table, names, unit, clause));
  const resolver = new CallResolver(table, names, unit, new Set(imports.map(({ target }) => target)));
  const used = new Set<Entry>();

  const calls: FileLinks["calls"] = [];
  for (const call of unit.detail.calls) {
    for (const { entry, guess } of resolver.targets(call)) {
      const to = refOf(entry);
      if (to) calls.push({ from: symbolAround(unit, call[0]), to, line: call[1], guess });
      if (!guess) used.add(entry);
    }
  }

  const inherits: FileLinks["inherits"] = [];
  for (const entry of unit.entries) {
    const from = entry.definition.symbol;
    if (entry.definition.role !== "type" || from === undefined) continue;
    const extensions = (table.parts.get(entry.key) ?? []).filter((part) => part.definition.role !== "type");
    for (const base of [entry, ...extensions].flatMap((part) => names.types.basesOf(part))) {
      const to = base && refOf(base.type);
      if (!to) continue;
      inherits.push({ from, to, guess: base.unsure ?? false });
      used.add(base.type);
    }
  }

  // A namespace is spread over many files, so importing all of it is an edge to the files that are used.
  for (const clause of clauses) {
    if (clause.as !== "*" || clause.module !== undefined) continue;
    const value = names.namespaces.imported({ unit, clause }, "value");
    if (value?.kind !== "namespace") continue;
    for (const entry of used) {
      if (table.namespaceAround(entry.unit, entry.index) === value.key)
        imports.push(edge(clause, entry.unit.file, false));
    }
  }

  return {
    imports: distinct(
      imports.filter(({ target }) => target !== unit.file),
      ({ line, target }) => `${line} ${target}`,
    ),
    calls: distinct(calls, ({ from, to, line, guess }) => `${from} ${line} ${to.symbol} ${guess} ${to.file}`),
    inherits: distinct(inherits, ({ from, to }) => `${from} ${to.symbol} ${to.file}`),
    owners: unit.entries.flatMap((entry) => ownerEdge(names, entry)),
  };
}

function ownerEdge(names: Names, entry: Entry): NonNullable<FileLinks["owners"]> {
  const { role, symbol: from, parent, owner, alsoInPlace } = entry.definition;
  if (role !== "function" || from === undefined || alsoInPlace) return [];
  const around = entry.unit.entries[parent];
  const written = owner ? entry : around?.definition.role === "extension" && around;
  const type = written && names.types.selfType(written);
  const to = type && type.kind === "object" && refOf(type.type);
  return to ? [{ from, to }] : [];
}

function importEdges(table: Table, names: Names, unit: Unit, clause: Import): FileLinks["imports"] {
  const namespace = table.namespaceAround(unit, clause.scope);
  const module = clause.module === undefined ? undefined : table.resolver?.module(clause.module, unit.file, namespace);
  const files = [...(module?.files ?? [])];
  const value = clause.path ? names.namespaces.imported({ unit, clause }, "any") : undefined;
  if (value?.kind === "namespace" && value.key)
    for (const { file } of table.unitsOf.get(value.key) ?? []) files.push(file);
  if (value?.kind === "definitions" && !module) for (const entry of value.found) files.push(entry.unit.file);
  return files.map((file) => edge(clause, file, module?.guess ?? false));
}

function edge({ specifier, line }: Import, target: string, guess: boolean) {
  return { specifier, line, target, guess };
}

function refOf({ unit, definition }: Entry): SymbolRef | undefined {
  return definition.symbol === undefined ? undefined : { file: unit.file, symbol: definition.symbol };
}

function symbolAround(unit: Unit, scope: number): number | undefined {
  let at = unit.detail.definitions[scope];
  while (at && at.symbol === undefined) at = unit.detail.definitions[at.parent];
  return at?.role === "namespace" ? undefined : at?.symbol;
}

function distinct<T>(items: T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
