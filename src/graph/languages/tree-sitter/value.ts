import type { Entry } from "./table.js";

/** What a path stands for. `unsure` marks a value that may be something else at run time. */
export type Value =
  | { kind: "definitions"; found: Entry[]; unsure?: boolean }
  | { kind: "namespace"; key: string; unsure?: boolean }
  | { kind: "object"; type: Entry; isClass?: boolean; basesOnly?: boolean; unsure?: boolean }
  | { kind: "wrapped"; inner: Value; unsure?: boolean }
  | { kind: "outside" | "unknown"; unsure?: boolean };

export type ObjectValue = Extract<Value, { kind: "object" }>;

export const outside: Value = { kind: "outside" };
export const unknown: Value = { kind: "unknown" };

/** What the place of a name says about it. Most languages let a method, a field and a type share a name. */
export type Want = "call" | "type" | "value" | "any";

export function doubt(value: Value, unsure: boolean | undefined): Value {
  return unsure && !value.unsure ? { ...value, unsure } : value;
}

/** One value for a name that is bound in several ways, such as in both arms of a `try`. */
export function either(values: Value[]): Value | undefined {
  const [first] = values;
  if (!first || values.length === 1) return first;
  const found = [...new Set(values.flatMap((value) => (value.kind === "definitions" ? value.found : [])))];
  if (found.length > 0) {
    return { kind: "definitions", found, unsure: values.some((value) => value.kind !== "definitions" || value.unsure) };
  }
  const inside = values.find((value) => value.kind !== "outside" && value.kind !== "unknown");
  if (!inside) return values.some((value) => value.kind === "unknown") ? unknown : outside;
  const differ = values.some((value) => value.unsure || identity(value) !== identity(inside));
  return doubt(inside, differ);
}

function identity(value: Value): string {
  if (value.kind === "namespace") return value.key;
  return value.kind === "object" ? value.type.key : value.kind;
}
