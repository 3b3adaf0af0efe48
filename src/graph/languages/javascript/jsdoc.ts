import { memberType, namedType } from "./annotations.js";
import type { Draft } from "./draft.js";
import { type Lazy, lazy, type Scope } from "./scope.js";
import { foreign, type Ref, receiver, typeKey, unknown } from "./terms.js";

const longestType = 1000;
/** A type in braces, which may hold one more level of them. */
const braced = String.raw`\s*\{((?:[^{}]|\{[^{}]*\})*)\}`;
const tagPattern = new RegExp(String.raw`@(param|returns?|type)${braced}[ \t]*\[?([\w$.]*)`, "g");
const typedefPattern = new RegExp(String.raw`@typedef${braced}\s*([\w$]+)`, "g");
const importPattern =
  /@import\s(?:\s*([\w$]+)\b)?[\s,]*(?:(?:\{([^{}]*)\}|\*\s*as\s+([\w$]+)\b)\s*)?from\s*["']([^"']+)["']/g;

/** The types in the JSDoc comment above `offset`, under `@returns`, `@type`, and each parameter's name. */
export function documentedTypes(draft: Draft, offset: number, scope: Scope): Map<string, Lazy> | undefined {
  const comment = draft.typedByComments ? draft.commentsAbove(offset)[0] : undefined;
  if (comment?.type !== "Block") return undefined;
  const types = new Map<string, Lazy>();
  for (const [, tag, type = "", name = ""] of comment.value.matchAll(tagPattern)) {
    const key = tag === "param" ? name : tag === "type" ? "@type" : "@returns";
    types.set(
      key,
      lazy(() => parseType(draft, type, scope)),
    );
  }
  return types;
}

/** Binds the file's `@typedef` and `@import` names. */
export function bindDocumentedTypes(draft: Draft, scope: Scope): void {
  for (const { type: kind, value } of draft.parsed.comments) {
    if (kind !== "Block") continue;
    for (const [, type = "", name = ""] of value.includes("@typedef") ? value.matchAll(typedefPattern) : []) {
      const binding = { value: lazy(() => parseType(draft, type, scope)) };
      scope.bind(typeKey(name), binding);
      draft.exports.set(typeKey(name), binding.value);
    }
    for (const [, main, list = "", all, specifier = ""] of value.includes("@import")
      ? value.matchAll(importPattern)
      : []) {
      if (all && !scope.own(all)) scope.bind(all, { value: () => draft.imported(specifier) });
      const entries = [...(main ? [["default", main]] : []), ...list.split(",").map((each) => each.match(/[\w$]+/g))];
      for (const words of entries) {
        if (!words) continue;
        scope.bind(typeKey(words.at(-1) as string), {
          value: () => draft.imported(specifier, typeKey(words[0] ?? "")),
        });
      }
    }
  }
}

function parseType(draft: Draft, source: string, scope: Scope): Ref {
  if (source.length > longestType) return unknown;
  const text = source.trim().replace(/^[?!]|[?=]$/g, "");
  const alternatives = splitOutsideBrackets(text, "|");
  if (alternatives.length > 1) return draft.union(alternatives.map((each) => parseType(draft, each, scope)));
  if (text.endsWith("[]")) return draft.contain("list", parseType(draft, text.slice(0, -2), scope));
  if (/^\(.*\)$/s.test(text) && !text.includes("=>")) return parseType(draft, text.slice(1, -1), scope);
  if (text === "this") return receiver;
  if (/^(any|unknown|[oO]bject)$/.test(text)) return unknown;
  if (/^(string|number|boolean|bigint|symbol|null|undefined|void|["'].*)$/.test(text)) return foreign;
  const [, specifier, path, typeArguments = ""] =
    /^(?:import\(["']([^"']+)["']\)\.?)?([\w$]+(?:\.[\w$]+)*)?(?:\.?<(.*)>)?$/s.exec(text) ?? [];
  if (specifier) return memberType(draft, draft.imported(specifier), path?.split(".") ?? []);
  if (!path) return unknown;
  const argument = (at: number) => parseType(draft, splitOutsideBrackets(typeArguments, ",")[at] ?? "", scope);
  const named = namedType(draft, path.split("."), argument, scope);
  // JSDoc often names a class that the file never imports.
  return named === foreign && !(path in globalThis) ? unknown : named;
}

function splitOutsideBrackets(text: string, separator: string): string[] {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    if ("<([{".includes(character)) depth++;
    else if (">)]}".includes(character) && text[at - 1] !== "=") depth--;
    else if (character === separator && depth === 0) {
      parts.push(text.slice(start, at));
      start = at + 1;
    }
  }
  return [...parts, text.slice(start)];
}
