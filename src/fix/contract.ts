import { groupBy } from "../contract/lists.js";
import type { Graph, GraphSymbol } from "../graph/types.js";

/** How these files' exports have changed in a way that a correct caller could notice, if they have. */
export function contractChange(before: Graph, after: Graph, files: string[]): string | undefined {
  const nameOf = ({ container, name }: GraphSymbol): string => (container ? `${container}.${name}` : name);
  const exportsOf = (graph: Graph, file: string): GraphSymbol[] =>
    graph.symbols(file).filter(({ exported }) => exported);
  const signaturesOf = ({ signature, overloads = [] }: GraphSymbol): string[] => [signature, ...overloads];
  for (const file of files) {
    const now = groupBy(exportsOf(after, file), nameOf);
    for (const symbol of exportsOf(before, file)) {
      const heirs = now.get(nameOf(symbol));
      if (!heirs?.[0]) return `It removes the export \`${nameOf(symbol)}\` from ${file}.`;
      if (symbol.kind !== "function" && symbol.kind !== "method") continue;
      const offered = heirs.flatMap(signaturesOf);
      const lost = signaturesOf(symbol).find((old) => !offered.some((signature) => isCompatible(old, signature)));
      if (lost === undefined) continue;
      const heir = offered.find((signature) => !signaturesOf(symbol).includes(signature)) ?? heirs[0].signature;
      return `It changes \`${lost}\` in ${file} to \`${heir}\`.`;
    }
  }
  return undefined;
}

/** The graph knows a symbol by its own name. This finds one that JavaScript exported under another, now gone. */
export function lostAlias(before: string, after: string): string | undefined {
  const lists = [...before.matchAll(/\b(?:export|module\.exports\s*=)\s*\{([^{}]*)\}/g)].map(([, list = ""]) => list);
  const aliases = [
    ...lists.flatMap((list) => [...list.matchAll(/\bas\s+([\w$]+)|(?:^|,)\s*([\w$]+)\s*:\s*[\w$.]+\s*(?=,|$)/g)]),
    ...before.matchAll(/\bexports\.([\w$]+)\s*=(?!=)/g),
  ].map(([, first, second]) => first ?? second ?? "");
  const words = new Set(after.match(/[\w$]+/g));
  return aliases.find((alias) => !words.has(alias));
}

interface Parameter {
  /** Its name and type, without `?` or a default value. */
  text: string;
  isOptional: boolean;
}

/** Callers are not hurt by a further optional parameter, and a wrong default value is a bug like any other. */
function isCompatible(before: string, after: string): boolean {
  const [old, now] = [partsOf(before), partsOf(after)];
  const takesOver = (was: Parameter, is?: Parameter): boolean =>
    was.text === is?.text && (is.isOptional || !was.isOptional);
  const added = [
    ...now.positional.slice(old.positional.length),
    ...now.named.filter((is) => !old.named.some(({ text }) => text === is.text)),
  ];
  const takesAnyNumber = /^\*\w/.test(old.named[0]?.text ?? "");
  return (
    old.frame === now.frame &&
    old.positional.every((was, index) => takesOver(was, now.positional[index])) &&
    old.named.every((was) => now.named.some((is) => takesOver(was, is))) &&
    !(takesAnyNumber && now.positional.length > old.positional.length) &&
    added.every(({ isOptional }) => isOptional)
  );
}

/** The first list of parameters, and all the text around it. From Python's `*` on, their order does not matter. */
function partsOf(signature: string): { frame: string; positional: Parameter[]; named: Parameter[] } {
  const text = signature.replace(/(?<!\\)(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')/g, (quoted) =>
    quoted.replace(/[^\w"']/g, "_"),
  );
  const start = text.indexOf("(") + 1;
  const { parameters = [], end = start } = (start > 0 && parametersAt(text, start)) || {};
  const star = parameters.findIndex(({ text }) => text.startsWith("*"));
  const named = star < 0 ? [] : parameters.splice(star);
  return { frame: squeezed(text.slice(0, start) + text.slice(end)), positional: parameters, named };
}

/** A `<` counts as a bracket unless it is spaced or spelled like an operator. Undefined if the list does not end. */
function parametersAt(text: string, start: number): { parameters: Parameter[]; end: number } | undefined {
  const parameters: Parameter[] = [];
  const open: string[] = [];
  let [from, equals] = [start, -1];
  for (const { 0: mark, index } of text.slice(start).matchAll(/[=-]>|(?<=\w)<(?![ <=-])|[()[\]{},=>]/g)) {
    const at = start + index;
    if (")]}".includes(mark)) while (open.at(-1) === "<") open.pop();
    if (open.length === 0 && ",)".includes(mark)) {
      const declared = squeezed(text.slice(from, equals < 0 ? at : equals));
      const isOptional = equals >= 0 || /^(\w+\?(:|$)|\*)|^[^({]*\.\.\./.test(declared);
      if (declared) parameters.push({ text: declared.replace(/^(\w+)\?(?=:|$)/, "$1"), isOptional });
      if (mark === ")") return { parameters, end: at };
      [from, equals] = [at + 1, -1];
    } else if ("([{<".includes(mark)) open.push(mark);
    else if (")]}".includes(mark) || (mark === ">" && open.at(-1) === "<")) open.pop();
    else if (mark === "=" && open.length === 0 && equals < 0) equals = at;
  }
  return undefined;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, "");
}
