import type { Hit, Rule } from "../rule.js";
import { code, isExpectedToThrow, type Source, type SyntaxNode, textOf } from "../source.js";

export const errorNotThrown: Rule = {
  id: "error-not-thrown",
  summary: "An error is built and then neither thrown nor returned",
  languages: ["javascript", "python"],
  category: "logical",
  severity: "high",
  silent: true,
  tags: ["error-handling"],
  invocation: ({ node, callee, dropped }, source) => (dropped ? unused(node, callee, source) : undefined),
  javascript: {
    NewExpression: (node, source) =>
      node.parent?.type === "ExpressionStatement" ? unused(node, node.callee, source) : undefined,
  },
};

function unused(node: SyntaxNode, callee: SyntaxNode, source: Source): Hit | undefined {
  const name = textOf(callee, source);
  const isConstructed = node.type === "NewExpression" || source.language === "python";
  const isError = isConstructed
    ? /^((errors?|exc|exceptions)\.)?(?!(On|Log|Show|Print|Raise|Report|Handle|Set|Check|Throw)[A-Z])([A-Z]\w*)?(Error|Exception)$/
    : /^(Type|Range|Syntax)?Error$/;
  if (!isError.test(name) || source.text.includes(`def ${name}(`) || isExpectedToThrow(node, source)) return undefined;
  const keyword = source.language === "python" ? "raise" : "throw";
  return {
    at: node,
    title: `\`${name}\` is created without \`${keyword}\``,
    what: `${code(node, source)} is a statement on its own.`,
    why: "Creating an error does nothing, so the code carries on as if all were well.",
    fix: `Put \`${keyword}\` before it.`,
  };
}
