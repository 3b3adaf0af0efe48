import type { Syntax } from "./dialect.js";
import { type Path, Step } from "./facts.js";

const qualifiedName = /^[\p{L}_$][\p{L}\p{N}_$]*(\.[\p{L}_$][\p{L}\p{N}_$]*)*$/u;
const typeNoise =
  /\b(?:const|volatile|struct|class|enum|union|typename|mut|dyn|impl|ref)\s+|\s+const\b|&'\w+|^global(?=::)|[*&?"']|\|\s*(?:None|null)\b|\b(?:None|null)\s*\|/g;
/** No longer text names one type. */
const longestType = 2000;

/** `a::b<T>::c` and `\a\b\c` as paths. Undefined for anything that is not a qualified name. */
export function pathOf(text: string): Path | undefined {
  if (qualifiedName.test(text)) return text;
  const dotted = withoutBrackets(text, "<[", ">]")
    .replace(/[\s`]+/g, "")
    .replace(/(?:::|\\)+/g, ".")
    .replace(/\.$/, "");
  const name = dotted.replace(/^\./, "");
  if (!qualifiedName.test(name)) return undefined;
  return name === dotted ? name : `${Step.root}.${name}`;
}

/** A value of the type that is written so. Undefined when the type says nothing. */
export function instanceOf(typeText: string, syntax: Syntax): Path | undefined {
  if (typeText.length > longestType) return undefined;
  const text = typeText.replace(/^:/, "").replace(typeNoise, "").trim();
  if (syntax.untyped?.test(text)) return undefined;
  if (/\[[\s,\d]*\]|\.\.\.|^\[|^map\[|^chan\b/.test(text.replace(/<.*>/s, ""))) return Step.outside;
  const [, generic, inside] = /^(?:\w+(?:\.|::))*(\w+)[<[](.*)[>\]]$/s.exec(text) ?? [];
  if (generic && inside && syntax.unions?.test(generic)) return instanceOf(splitList(inside).join("|"), syntax);
  if (generic && inside && (syntax.transparent?.test(generic) || syntax.wrappers?.test(generic))) {
    const inner = instanceOf(splitList(inside)[0] ?? "", syntax);
    return inner && syntax.wrappers?.test(generic) ? `${inner}.${Step.wrap}` : inner;
  }
  const path = pathOf(text);
  return path && `${path}.${Step.instance}`;
}

/** Strings, characters, comments, and the operators that look like angle brackets. */
const notStructure = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])'|\/\*.*?(?:\*\/|$)|\/\/[^\n]*|->|<<|<=| < /gs;

/** The least and most arguments that a parameter list takes, leaving out the receiver of an extension. */
export function arityOf(parameterList: string): [number, number] {
  const inside = parameterList.slice(1, -1).replace(notStructure, " ");
  if (inside.trim() === "void") return [0, 0];
  const parameters = withoutBrackets(withoutBrackets(inside, "([{", ")]}"), "<", ">")
    .split(",")
    .map((parameter) => parameter.trim())
    .filter((parameter) => !/^(?:this\s|$)/.test(parameter));
  const variadic = /\.\.\.|\b(?:params|vararg)\s+\w/;
  const required = parameters.filter((each) => !variadic.test(each) && !each.includes("="));
  return [required.length, parameters.some((each) => variadic.test(each)) ? 255 : parameters.length];
}

/** Splits at the commas that are outside all brackets. */
export function splitList(text: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(/[<([{}\])>,]/g)) {
    if ("<([{".includes(mark)) depth++;
    else if (mark !== ",") depth = Math.max(0, depth - 1);
    else if (depth === 0) {
      parts.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}

export function lastStep(path: Path): string {
  return path.slice(path.lastIndexOf(".") + 1);
}

/** Drops each pair of brackets with what is between them. One that has no partner stays. */
function withoutBrackets(text: string, opening: string, closing: string): string {
  const kept: string[] = [];
  const opened: number[] = [];
  for (const character of text) {
    if (opening.includes(character)) opened.push(kept.length);
    const start = closing.includes(character) ? opened.pop() : undefined;
    if (start === undefined) kept.push(character);
    else kept.length = start;
  }
  return kept.join("");
}
