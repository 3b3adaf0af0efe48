import type { Hit, Rule } from "../rule.js";
import { type Source, type SyntaxNode, textOf } from "../source.js";
import { field } from "../tree.js";

export const wrongLoopVariable: Rule = {
  id: "wrong-loop-variable",
  summary: "`for (j = 0; j < n; i++)`: a loop steps another variable than the one that it starts and tests",
  languages: ["javascript", "go"],
  category: "logical",
  severity: "high",
  silent: false,
  javascript: { ForStatement: ({ init, test, update, body }, source) => check([init, test, update, body], source) },
  go: {
    for_clause: (node, source) =>
      check(
        [...["initializer", "condition", "update"].map((name) => field(node, name)), field(node.parent, "body")],
        source,
      ),
  },
};

function check(parts: (SyntaxNode | null | undefined)[], source: Source): Hit | undefined {
  const [init = "", test = "", update = "", body = ""] = parts.map((part) => (part ? textOf(part, source) : ""));
  const counter = /^(?:let |var )?(\w+) ?:?= ?\w+$/.exec(init)?.[1];
  const stepped = /^(?:\+\+|--)?(\w+)(?:\+\+|--)?$/.exec(update)?.[1];
  if (!parts[2] || !counter || !stepped || counter === stepped) return undefined;
  if (!new RegExp(`^${counter} ?[<>]=? ?[\\w.()]+$`).test(test) || test.split(/\W+/).includes(stepped))
    return undefined;
  if (changes(body, counter)) return undefined;
  return {
    at: parts[2],
    title: `The loop over \`${counter}\` steps \`${stepped}\``,
    what: `The loop starts and tests \`${counter}\`, but its step is \`${update}\`, and its body leaves \`${counter}\` alone.`,
    why: `\`${counter}\` never moves, so the loop does not reach its end.`,
    fix: `Step \`${counter}\`.`,
  };
}

function changes(body: string, counter: string): boolean {
  const others = String.raw`(?:, ?[\w.]+){0,10}`;
  const forms = [
    String.raw`(\+\+|--|(?<![&\w] ?)&) ?${counter}\b`,
    String.raw`\b${counter} ?(\+\+|--|([-+*/%&|^]{1,2}|<<|>>>?|${others} *:?)=(?![=>]))`,
    // `[j, k] = pair`, and not `list[j] = value`.
    String.raw`((?<![\w\])])[[{]|,) ?${counter}${others} ?[\]}] ?=(?![=>])`,
  ];
  return new RegExp(forms.join("|")).test(body);
}
