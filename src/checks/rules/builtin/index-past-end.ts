import type { Hit, Rule } from "../rule.js";
import { type Source, type SyntaxNode, textOf } from "../source.js";
import { field } from "../tree.js";

export const indexPastEnd: Rule = {
  id: "index-past-end",
  summary: "A loop runs up to and including a list's length, and indexes the list unchecked",
  languages: ["javascript", "python", "go"],
  category: "runtime",
  severity: "high",
  silent: false,
  javascript: {
    ForStatement: ({ test, body }, source) =>
      test ? check(test, /^(\w+) ?<= ?([\w.]+)\.length$/, body, source) : undefined,
  },
  python: {
    for_statement(node, source) {
      const header = { type: "header", start: node.start, end: field(node, "right")?.end ?? node.start };
      return check(header, /^for (\w+) in range\((?:\d, )?len\(([\w.]+)\) ?\+ ?1\)$/, field(node, "body"), source);
    },
  },
  go: {
    for_clause: (node, source) =>
      check(field(node, "condition"), /^(\w+) <= len\(([\w.]+)\)$/, field(node.parent, "body"), source),
  },
};

function check(
  bound: SyntaxNode | undefined,
  form: RegExp,
  body: SyntaxNode | undefined,
  source: Source,
): Hit | undefined {
  const [, index, list] = (bound && form.exec(textOf(bound, source))) ?? [];
  const text = body && index ? textOf(body, source) : "";
  const read = `(?<![\\w.])${list?.replaceAll(".", "\\.")}\\[${index}\\]`;
  if (!bound || !new RegExp(read).test(text)) return undefined;
  // A scanner may take one step past the end on purpose, and then it looks at the length or the value.
  const isAware = new RegExp(
    `\\b${index} ?([<>]|[=!]=)|((?<!=)[<>]=?|[=!]=) ?${index}\\b|undefined|\\btry\\b|\\] ?(\\|\\||\\?)|${read} ?=(?!=)`,
  );
  const isMap = new RegExp(`\\b${list?.split(".").at(-1)} +(:?= (make\\()?)?map\\[`);
  if (isAware.test(text) || (source.language === "go" && isMap.test(source.text))) return undefined;
  const outcome = { javascript: "is `undefined`", python: "raises `IndexError`", go: "panics" }[source.language];
  return {
    at: bound,
    title: `The loop reads one past the end of \`${list}\``,
    what: `On the last pass \`${index}\` equals the length of \`${list}\`, and the body reads \`${list}[${index}]\`.`,
    why: `The last index is one less than the length, so that read ${outcome}.`,
    fix: "Stop one step earlier.",
    silent: source.language === "javascript",
  };
}
