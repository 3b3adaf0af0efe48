import { groupBy } from "../contract/lists.js";
import type { Graph, GraphSymbol } from "../graph/types.js";

/** How these files' exports have changed in a way that a correct caller could notice, if they have. */
export function contractChange(before: Graph, after: Graph, files: string[]): string | undefined {
  const nameOf = ({ container, name }: GraphSymbol): string => (container ? `${container}.${name}` : name);
  const exportsOf = (graph: Graph, file: string): GraphSymbol[] =>
    graph.symbols(file).filter(({ exported }) => exported);
  for (const file of files) {
    const now = groupBy(exportsOf(after, file), nameOf);
    for (const symbol of exportsOf(before, file)) {
      const heirs = now.get(nameOf(symbol));
      if (!heirs?.[0]) return `It removes the export \`${nameOf(symbol)}\` from ${file}.`;
      if (symbol.kind !== "function" && symbol.kind !== "method") continue;
      if (heirs.some(({ signature }) => isCompatible(symbol.signature, signature))) continue;
      return `It changes \`${symbol.signature}\` in ${file} to \`${heirs[0].signature}\`.`;
    }
  }
  return undefined;
}

/** Callers are not hurt by a further optional parameter, and a wrong default value is a bug like any other. */
function isCompatible(before: string, after: string): boolean {
  const [old, now] = [partsOf(before), partsOf(after)];
  const isOptional = (parameter: string): boolean => /=$|^\w+\?|^(\.\.\.|\*)/.test(parameter);
  return (
    old.frame === now.frame &&
    old.parameters.every((parameter, index) => [parameter, `${parameter}=`].includes(now.parameters[index] ?? "")) &&
    now.parameters.slice(old.parameters.length).every(isOptional)
  );
}

/** The first list of parameters, each with its default value cut to `=`, and all the text around the list. */
function partsOf(signature: string): { frame: string; parameters: string[] } {
  const text = signature
    .replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, (quoted) => quoted.replace(/[^\w"']/g, "_"))
    .replace(/\s+/g, "");
  const open = text.indexOf("(");
  const parameters: string[] = [];
  let [depth, start] = [0, open + 1];
  for (let at = start; open >= 0 && at < text.length; at++) {
    const character = text.charAt(at);
    if (depth === 0 && ",)".includes(character)) {
      if (at > start) parameters.push(text.slice(start, at).replace(/^([^={[]*)=(?!>).*/, "$1="));
      if (character === ")") return { frame: text.slice(0, open) + text.slice(at), parameters };
      start = at + 1;
    } else if ("([{".includes(character)) depth++;
    else if (")]}".includes(character)) depth--;
  }
  return { frame: text, parameters: [] };
}
