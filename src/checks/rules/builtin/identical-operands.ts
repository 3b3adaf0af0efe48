import type { Rule } from "../rule.js";
import { chainOf, code, isPlain, type Source, type SyntaxNode, textOf } from "../source.js";

export const identicalOperands: Rule = {
  id: "identical-operands",
  summary: "A member is compared with or subtracted from itself, or a test is repeated in one condition",
  languages: ["javascript", "python"],
  category: "logical",
  severity: "medium",
  silent: true,
  binary(expression, source) {
    const { node, operator, left, right } = expression;
    if (operator === "&&" || operator === "||") {
      const operands = chainOf(expression, source);
      const repeated = firstRepeat(operands, source);
      // `a && a.ready && a` ends with the value that it gives.
      const givesValue = operator === "&&" && !/^(if|elif|while)/i.test(node.parent?.type ?? "");
      if (givesValue && repeated && repeated === operands.at(-1) && operands.length > 2 && isPlain(repeated, source))
        return undefined;
      return (
        repeated && {
          at: repeated,
          title: `${code(repeated, source)} is tested twice in one condition`,
          what: `The condition holds ${code(repeated, source)} twice.`,
          why: "The second test changes nothing. If it was copied to test something else, that is never tested.",
          fix: "Test what was meant, or remove the repeat.",
          severity: "low",
        }
      );
    }
    // `x != x` and `x == x` on a bare name are the usual tests for NaN.
    if (!/^(==|[<>]=?|-|\/)$/.test(operator) || !source.member(left) || !isPlain(left, source)) return undefined;
    if (textOf(left, source) !== textOf(right, source)) return undefined;
    return {
      at: node,
      title: `${code(left, source)} is on both sides of \`${operator}\``,
      what: `${code(node, source)} uses the same value twice.`,
      why: "The result does not depend on the data.",
      fix: "Change one side to the other value that was meant.",
    };
  },
};

function firstRepeat(operands: SyntaxNode[], source: Source): SyntaxNode | undefined {
  const seen = new Set<string>();
  for (const operand of operands) {
    // A call between the two may change the answer.
    if (!isPure(operand, source)) seen.clear();
    else if (seen.has(textOf(operand, source))) return operand;
    else seen.add(textOf(operand, source));
  }
  return undefined;
}

function isPure(node: SyntaxNode, source: Source): boolean {
  const parts = source.binary(node);
  if (parts) return isPure(parts.left, source) && isPure(parts.right, source);
  const operand = source.negated(node);
  if (operand) return isPure(operand, source);
  const isLiteral = source.string(node) !== undefined || source.number(node) !== undefined;
  return isPlain(node, source) || isLiteral;
}
