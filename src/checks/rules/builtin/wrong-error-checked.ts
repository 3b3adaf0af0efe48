import { checkedError, targetsOf } from "../go/source.js";
import type { Rule } from "../rule.js";
import { field } from "../tree.js";

export const wrongErrorChecked: Rule = {
  id: "wrong-error-checked",
  summary: "`if err2 := f(); err != nil`: the error that is tested is not the one just returned",
  languages: ["go"],
  category: "logical",
  severity: "high",
  silent: true,
  tags: ["error-handling"],
  go: {
    if_statement(node, source) {
      const tested = checkedError(node, source);
      const initializer = field(node, "initializer");
      const targets = targetsOf(initializer, source);
      const fresh = targets.at(-1) ?? "";
      if (!tested || !initializer || targets.includes(tested) || !/^\w*[eE]rr\w*$/.test(fresh)) return undefined;
      // Cleaning up after an earlier error looks at both.
      const after = source.text.slice(initializer.end, node.end);
      if (field(node, "alternative") || new RegExp(`\\b${fresh} [!=]= nil`).test(after)) return undefined;
      return {
        at: { start: node.start, end: field(node, "condition")?.end ?? node.end },
        title: `\`${tested}\` is tested in place of \`${fresh}\``,
        what: `The call returns \`${fresh}\`, and the \`if\` tests \`${tested}\`.`,
        why: "A failure of this call goes unnoticed.",
        fix: `Test \`${fresh}\`.`,
      };
    },
  },
};
