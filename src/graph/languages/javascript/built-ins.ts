import type { Value } from "./evaluate.js";
import type { Container } from "./terms.js";

const names = (text: string) => new Set(text.split(/\s+/));

const givesElement = names("at find findLast get pop shift");
const givesItself = names("catch concat filter finally reverse slice sort splice toReversed toSorted");
const visitsElement = names("every filter find findIndex findLast findLastIndex flatMap forEach map some then");

/** What a method of an array, set, map or promise returns. */
export function resultOfBuiltIn(container: Value & { kind: Container }, method: string): Value | undefined {
  if (givesElement.has(method)) return container.of();
  if (givesItself.has(method) || (method === "entries" && container.kind === "map")) return container;
  return method === "values" ? { kind: "list", of: container.of } : undefined;
}

/** Which parameters of the callback given to such a method are its elements. */
export function elementArguments(method: string): number[] {
  if (visitsElement.has(method)) return [0];
  if (method === "sort" || method === "toSorted") return [0, 1];
  return method === "reduce" || method === "reduceRight" ? [1] : [];
}

const builtInTypes = [Array, String, Map, Set, Promise, RegExp, Date, Object, Function, Number, EventTarget, DataView];

/** Methods of the platform, so common that a call of one says nothing about a method of the same name. */
export const platformMethods = new Set([
  ...builtInTypes.flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype)),
  ...names("on once off emit pipe read write end next return throw close send json log warn error info debug"),
]);
