import type { Rule } from "../rule.js";
import { chainOf, code, isPlain, type Source, type SyntaxNode, textOf } from "../source.js";

export const impossibleCondition: Rule = {
  id: "impossible-condition",
  summary: '`x != "a" || x != "b"` or `x < 0 && x > 100`: a condition that always gives one answer',
  languages: ["javascript", "python", "go"],
  category: "logical",
  severity: "high",
  silent: true,
  binary(expression, source) {
    const { node, operator } = expression;
    if (operator !== "&&" && operator !== "||") return undefined;
    const tests = chainOf(expression, source).map((operand) => testOf(operand, operator === "||", source));
    const index = tests.findIndex((test, at) => excludes(test, tests[at + 1]) || excludes(tests[at + 1], test));
    const [first, second] = [tests[index], tests[index + 1]];
    if (!first || !second) return undefined;
    const always = operator === "||" ? "true" : "false";
    return {
      at: node,
      title: `This condition on \`${first.subject}\` is always ${always}`,
      what: `${code({ start: first.node.start, end: second.node.end }, source)} is ${always} for every value of \`${first.subject}\`.`,
      why: "The branch that it chooses does not depend on the value.",
      fix: `Join the two tests with "${operator === "||" ? "and" : "or"}", or correct the comparisons.`,
    };
  },
};

type Test = ReturnType<typeof testOf>;
const opposites: Record<string, string> = { "==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">" };

/** `a || b` is always true when `!a && !b` is always false, so its tests are read negated. */
function testOf(node: SyntaxNode, negate: boolean, source: Source) {
  const test = source.binary(node);
  const value = test && (source.number(test.right) ?? source.string(test.right));
  if (!test || value === undefined || !isPlain(test.left, source)) return undefined;
  return {
    node,
    negate,
    subject: textOf(test.left, source),
    operator: negate ? opposites[test.operator] : test.operator,
    value,
  };
}

function excludes(a: Test, b: Test): boolean {
  if (!a || !b || a.subject !== b.subject || typeof a.value !== typeof b.value) return false;
  if (a.operator === "==" && b.operator === "==") return a.value !== b.value;
  if (typeof a.value !== "number" || !/^<=?$/.test(a.operator ?? "") || !/^>=?$/.test(b.operator ?? "")) return false;
  // With equal bounds, `x >= 0 || x < 0` is a test for NaN.
  return a.value < Number(b.value) || (a.value === b.value && !a.negate && (a.operator === "<" || b.operator === ">"));
}
