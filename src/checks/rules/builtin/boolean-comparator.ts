import { returnedBy } from "../javascript/callable.js";
import { memberOf } from "../javascript/source.js";
import type { Rule } from "../rule.js";
import { code } from "../source.js";

export const booleanComparator: Rule = {
  id: "boolean-comparator",
  summary: "`sort((a, b) => a > b)`: a comparator that never returns a negative number",
  languages: ["javascript"],
  category: "logical",
  severity: "high",
  silent: true,
  javascript: {
    CallExpression({ callee, arguments: [comparator] }, source) {
      if (!comparator || !/^(sort|toSorted)$/.test(memberOf(callee)?.name ?? "")) return undefined;
      const result = returnedBy(source.initialValue(comparator));
      if (result?.type !== "BinaryExpression" || !/^[<>]=?$/.test(result.operator)) return undefined;
      return {
        at: comparator,
        title: "The comparator returns a boolean, so the array is not sorted",
        what: `${code(result, source)} gives \`true\` or \`false\`, which \`sort\` reads as 1 or 0.`,
        why: "`sort` needs a negative number to move an item forward, so V8 leaves the order as it was.",
        fix: "Return a negative number, zero or a positive one: subtract numbers, or use `localeCompare` on strings.",
      };
    },
  },
};
