import { checkedError, statementsOf } from "../go/source.js";
import type { Rule } from "../rule.js";
import { textOf } from "../source.js";
import { field } from "../tree.js";

export const nilErrorReturned: Rule = {
  id: "nil-error-returned",
  summary: "On one error, another that is known to be nil is returned",
  languages: ["go"],
  category: "logical",
  severity: "high",
  silent: true,
  tags: ["error-handling"],
  go: {
    if_statement(node, source) {
      const failed = checkedError(node, source);
      const block = field(node, "consequence");
      const exit = statementsOf(block).at(-1);
      if (!failed || !block || exit?.type !== "return_statement") return undefined;
      const returned = /(?<![\w.])(?=\w*[eE]rr)(\w+)$/.exec(textOf(exit, source))?.[1];
      if (!returned || returned === failed || textOf(block, source).split(/\W+/).includes(failed)) return undefined;
      const cleared = node.parent?.children.findLast(
        (each) =>
          each.end <= node.start &&
          checkedError(each, source) === returned &&
          field(each, "initializer")?.type !== "short_var_declaration",
      );
      if (!cleared || statementsOf(field(cleared, "consequence")).at(-1)?.type !== "return_statement") return undefined;
      if (source.text.slice(cleared.end, exit.start).split(/\W+/).includes(returned)) return undefined;
      return {
        at: exit,
        title: `\`${returned}\` is nil here; the error is \`${failed}\``,
        what: `This runs when \`${failed}\` is set, and returns \`${returned}\`, which was found to be nil above.`,
        why: "The caller is told that the call succeeded.",
        fix: `Return \`${failed}\`.`,
        promise: { start: cleared.start },
      };
    },
  },
};
