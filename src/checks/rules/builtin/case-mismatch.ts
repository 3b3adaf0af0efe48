import type { Rule } from "../rule.js";
import { code, everyLanguage, isEquality, type Source, type SyntaxNode } from "../source.js";

export const caseMismatch: Rule = {
  id: "case-mismatch",
  summary: "Lower-cased text is compared with a string that has capitals, or the reverse",
  languages: everyLanguage,
  category: "typo",
  severity: "high",
  silent: true,
  binary(test, source) {
    if (test.operator === "in" || test.operator === "not in") return mismatch(test.right, test.left, source);
    return isEquality(test)
      ? (mismatch(test.left, test.right, source) ?? mismatch(test.right, test.left, source))
      : undefined;
  },
  invocation({ callee, args: [first] }, source) {
    const method = source.member(callee);
    const searches = method && first && /^(startsWith|endsWith|includes|indexOf)$/i.test(method.name);
    return searches ? mismatch(method.object, first, source) : undefined;
  },
  javascript: {
    SwitchCase: ({ test }, source) => (test ? mismatch(source.switchedOn(test), test, source) : undefined),
  },
};

function mismatch(converted: SyntaxNode | undefined, literal: SyntaxNode, source: Source) {
  const call = converted && source.invocation(converted);
  const side =
    call && /^(?:to)?(lower|upper)(?:case)?$/i.exec(source.member(call.callee)?.name ?? "")?.[1]?.toLowerCase();
  const value = side && source.string(literal);
  if (!converted || !value || value.includes("\\")) return undefined;
  const fitting = side === "lower" ? value.toLowerCase() : value.toUpperCase();
  if (fitting === value) return undefined;
  return {
    at: literal,
    title: `Text in ${side} case can never match "${value}"`,
    what: `${code(converted, source)} is all in ${side} case, and is matched against "${value}".`,
    why: "It never matches, whatever the input.",
    fix: `Match against "${fitting}".`,
  };
}
