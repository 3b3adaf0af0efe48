import type { Rule } from "../rule.js";
import { code, isEquality } from "../source.js";

export const constantAlternative: Rule = {
  id: "constant-alternative",
  summary: '`x == "a" or "b"`, where the second string is not compared with anything',
  languages: ["javascript", "python"],
  category: "logical",
  severity: "high",
  silent: true,
  binary({ node, operator, left, right }, source) {
    if ((operator !== "||" && operator !== "&&") || !source.string(right)) return undefined;
    const earlier = source.binary(left);
    const test = earlier?.operator === operator ? source.binary(earlier.right) : earlier;
    if (!test || !isEquality(test) || source.string(test.right) === undefined) return undefined;
    // Outside a test, `x == "a" && "b"` chooses a value.
    if (operator === "&&" && !/^(IfStatement|if_statement|elif_clause)$/.test(node.parent?.type ?? ""))
      return undefined;
    return {
      at: node,
      title: `${code(right, source)} is never compared with ${code(test.left, source)}`,
      what: `In ${code(node, source)}, the last string stands alone as a condition.`,
      why: `A string that is not empty is always true, so ${operator === "||" ? "the whole test is too" : "it checks nothing"}.`,
      fix: `Compare ${code(test.left, source)} with each string.`,
    };
  },
};
