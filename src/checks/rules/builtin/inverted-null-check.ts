import type { Rule } from "../rule.js";
import { chainOf, code, everyLanguage, isEquality, isPlain, type Source, type SyntaxNode, textOf } from "../source.js";

export const invertedNullCheck: Rule = {
  id: "inverted-null-check",
  summary: "`x == null && x.y`: a member is read only when its owner is missing",
  languages: everyLanguage,
  category: "runtime",
  severity: "high",
  silent: false,
  binary(expression, source) {
    const { operator } = expression;
    if (operator !== "&&" && operator !== "||") return undefined;
    const operands = chainOf(expression, source);
    for (const [index, next] of operands.entries()) {
      const check = operands[index - 1];
      const subject = check && missingWhen(operator === "&&", check, source);
      if (!subject || !readsFirst(next, textOf(subject, source), source)) continue;
      return {
        at: { start: check.start, end: next.end },
        title: `${code(subject, source)} is read only when it is missing`,
        what: `${code(next, source)} runs only if ${code(check, source)} is ${operator === "&&"}.`,
        why: `It fails when ${code(subject, source)} is missing, and is skipped when it is there.`,
        fix: `Join the two with "${operator === "&&" ? "or" : "and"}", or reverse the first test.`,
      };
    }
    return undefined;
  },
};

/** The value that is null when `check` has this outcome. */
function missingWhen(outcome: boolean, check: SyntaxNode, source: Source): SyntaxNode | undefined {
  const test = source.binary(check);
  if (test && isEquality(test) && /^(null|undefined|None|nil)$/.test(textOf(test.right, source))) {
    return (test.operator === "==") === outcome && isPlain(test.left, source) ? test.left : undefined;
  }
  // In Python an empty list is false too, and has members.
  const negated = source.language === "javascript" && outcome ? source.negated(check) : undefined;
  return negated && isPlain(negated, source) ? negated : undefined;
}

/** Whether the first thing that `node` does is to read a member of `subject`. */
function readsFirst(node: SyntaxNode, subject: string, source: Source): boolean {
  const member = source.member(node);
  if (member && textOf(member.object, source) === subject) {
    // Go may call a method on a nil pointer.
    const mayBeSafe = source.language === "go" && node.parent?.type === "call_expression";
    return !mayBeSafe && !textOf(node, source).startsWith(`${subject}?.`);
  }
  const first = member?.object ?? source.binary(node)?.left ?? source.negated(node) ?? source.invocation(node)?.callee;
  return first !== undefined && readsFirst(first, subject, source);
}
