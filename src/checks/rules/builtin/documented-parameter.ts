import type { Node } from "oxc-parser";
import type { Span } from "../facts.js";
import { acceptsUndeclared } from "../javascript/callable.js";
import type { FunctionNode } from "../javascript/scopes.js";
import { givenName, keyOf, type ScriptSource } from "../javascript/source.js";
import { paramsOf } from "../python/callable.js";
import { decoratorsOf, docstringOf } from "../python/source.js";
import type { Hit, Rule } from "../rule.js";
import { textOf } from "../source.js";
import { fieldText } from "../tree.js";
import { bare, listed, sameButForUnderscores } from "../words.js";

interface Documented extends Span {
  name: string;
}

export const documentedParameter: Rule = {
  id: "documented-parameter",
  summary: "A doc comment describes a parameter that the function does not have",
  languages: ["javascript", "python"],
  category: "inconsistency",
  severity: "low",
  silent: true,
  javascript: { FunctionDeclaration: inScript, FunctionExpression: inScript, ArrowFunctionExpression: inScript },
  python: {
    function_definition(node, source) {
      const doc = docstringOf(node);
      const { params, rest, anyKeyword } = paramsOf(node, source);
      const isWrapped = decoratorsOf(node, source).some((name) => !/^(static|class)method$/.test(name));
      if (!doc || rest || anyKeyword || isWrapped) return undefined;
      const names = params.map(({ name }) => name).filter((name) => name !== "self" && name !== "cls");
      return mismatch(inDocstring(textOf(doc, source), doc.start), names, fieldText(node, "name", source), node);
    },
  },
};

const parameterName = /^[ \t]*\[?([\p{ID_Start}_$][\p{ID_Continue}$]*)(?![\p{ID_Continue}$.['])(.*)/u;

function inScript(node: FunctionNode, source: ScriptSource): Hit | undefined {
  const doc = source.docOf(node);
  if (!doc || /@(callback|typedef|overload|event|name|function|method|signature|also)\b/.test(doc.value))
    return undefined;
  const names = (node.params as Node[]).map((param) =>
    source.identifier(param.type === "AssignmentPattern" ? param.left : param),
  );
  const isStub =
    !node.body ||
    (node.body.type === "BlockStatement" && node.body.body.every(({ type }) => type === "ThrowStatement"));
  if (isStub || !names.every((name) => name !== undefined) || acceptsUndeclared(node, source)) return undefined;
  // A tag on the comment's first line stands behind its opening.
  const opening = doc.start + 2 - (source.text.lastIndexOf("\n", doc.start) + 1);
  const columnOf = (tag: RegExpExecArray) => tag[0].indexOf("@") + (tag.index === 0 ? opening : 0);
  const tags = [...doc.value.matchAll(/^[ \t*]*@param[ \t]+/gm)];
  const documented = tags.flatMap((tag) => {
    // A tag that is indented under another describes a callback's parameter.
    if (columnOf(tag) > columnOf(tags[0] ?? tag)) return [];
    const from = afterType(doc.value, tag.index + tag[0].length);
    const isTyped = from > tag.index + tag[0].length;
    const [whole, name, after = ""] = parameterName.exec(doc.value.slice(from)) ?? [];
    // A tag may go straight to its description: `@param {string} the name`.
    const isProse = /^(the|a|an|[A-Z][a-z]*)$/.test(name ?? "") || (!isTyped && !/^\s*([-:]|[A-Z]|$)/.test(after));
    // Some put the name where the type belongs: `@param {done} callback`.
    if (names.includes(doc.value.slice(tag.index + tag[0].length + 1, from - 1))) return [];
    const start = doc.start + 2 + from;
    return whole && name && (names.includes(name) || !isProse) ? { name, start, end: start + whole.length } : [];
  });
  // An override may leave off the last parameters of the method that it documents.
  const owner = node.parent?.parent?.parent;
  const mayOverride =
    owner && "superClass" in owner && owner.superClass && keyOf(node.parent as Node) !== "constructor";
  return mismatch(mayOverride ? documented.slice(0, names.length) : documented, names, givenName(node), node);
}

function afterType(doc: string, from: number): number {
  let depth = 0;
  for (let at = from; at < doc.length && (depth > 0 || at === from); at++) {
    depth += doc[at] === "{" ? 1 : doc[at] === "}" ? -1 : 0;
    if (depth === 0 && at > from) return at + 1;
  }
  return from;
}

/** Sphinx's `:param name:`, and the typed or plain entries of Google's `Args:`. */
function inDocstring(doc: string, offset: number): Documented[] {
  const entry = (match: RegExpExecArray, base: number) => {
    const start = offset + base + match.index;
    return { name: match[1] ?? "", start, end: start + match[0].length };
  };
  const sphinx = [...doc.matchAll(/:param (?:[^:\n]+ )?(\p{ID_Continue}+):/gu)].map((match) => entry(match, 0));
  const section = /^( *)(?:Args|Arguments):\n(?=(\1 +))((?:\2.*\n?|\n)*)/m.exec(doc);
  if (!section) return sphinx;
  const [whole, , indent, body = ""] = section;
  const entries = body.matchAll(
    new RegExp(`^${indent}([\\p{Ll}\\p{Lo}_]\\p{ID_Continue}*)(?: \\(.*\\))?:(?!//)`, "gmu"),
  );
  return [...entries].map((match) => entry(match, section.index + whole.length - body.length));
}

function mismatch(documented: Documented[], params: string[], owner: string, declaration: Span): Hit | undefined {
  // A bundler renames a parameter that shadows an import to `name$1`, and leaves its docs alone.
  const unbundled = (name: string) => name.replace(/\$\d+$/, "");
  const has = (names: string[], name: string) =>
    names.some((each) => sameButForUnderscores(unbundled(each), unbundled(name)));
  const stray = documented.find(({ name }) => !has([...params, "this", "self", "cls"], name));
  if (!stray) return undefined;
  const undocumented = params.filter(
    (name) =>
      !has(
        documented.map((each) => each.name),
        name,
      ),
  );
  const meant =
    undocumented.find((name) => bare(name) === bare(stray.name)) ??
    (undocumented.length === 1 ? undocumented[0] : undefined);
  return {
    at: stray,
    title: `The docs of \`${owner}\` describe a parameter \`${stray.name}\` that it does not have`,
    what: `\`${owner}\` takes ${listed(params) || "no parameters"}, and its doc comment describes \`${stray.name}\`.`,
    why: meant
      ? `\`${meant}\` is left without its description, and a reader is given a name that is not in the code.`
      : "A caller who follows the docs passes something that the function does not take.",
    fix: meant ? `Rename it to \`${meant}\` in the doc comment.` : "Correct or remove the entry.",
    promise: { start: declaration.start },
    // Docs that leave parameters out may describe a wrapper that fills them in.
    lead: documented.length < params.length,
  };
}
