import type { Rule } from "../rule.js";
import { code, type Invocation, isExpectedToThrow, type Source, textOf } from "../source.js";

/** Methods that change nothing, and whose names are seldom used for ones that do. */
const pure = {
  javascript: /^(toLowerCase|toUpperCase|trimStart|trimEnd|padStart|padEnd|substring|toFixed|toSorted|toReversed)$/,
  python: /^(upper|strip|lstrip|rstrip|removeprefix|removesuffix|zfill|capitalize)$/,
};

export const discardedResult: Rule = {
  id: "discarded-result",
  summary: "A string method is called as if it changed the string",
  languages: ["javascript", "python"],
  category: "logical",
  severity: "medium",
  silent: true,
  invocation(call, source) {
    const method = call.dropped ? source.member(call.callee) : undefined;
    if (!method || /^(this|self)$/.test(textOf(method.object, source)) || !isPure(method.name, call, source))
      return undefined;
    // In a `try`, the call may be there to see whether it throws.
    const isTried = /^try_?statement$/i.test(call.node.parent?.parent?.parent?.type ?? "");
    if (isTried || isExpectedToThrow(call.node, source)) return undefined;
    return {
      at: call.node,
      title: `The result of \`${method.name}\` is thrown away`,
      what: `${code(call.node, source)} is a statement on its own.`,
      why: `\`${method.name}\` returns a new value and leaves ${code(method.object, source)} as it was.`,
      fix: "Assign the result.",
    };
  },
};

function isPure(name: string, { args, callee }: Invocation, source: Source): boolean {
  if (name === "replace" || name === "replaceAll") {
    const [pattern, replacement] = args;
    if (!pattern || !replacement || args.length > 2) return false;
    const isText = source.string(pattern) !== undefined || textOf(pattern, source).startsWith("/");
    return (
      isText &&
      source.string(replacement) !== undefined &&
      !/classList|tokens?\b|router|history|^_?os\./i.test(textOf(callee, source))
    );
  }
  if (source.language === "python") return pure.python.test(name);
  return pure.javascript.test(name) || (name === "trim" && args.length === 0);
}
