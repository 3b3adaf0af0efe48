import type { Hit, Rule } from "../rule.js";
import { type Source, type SyntaxNode, textOf } from "../source.js";

const showsText =
  /(Error|Exception)$|^(print|console\.\w+|(self\.)?_?(log|logger|logging)\.(info|debug|warning|error))$/;

export const placeholderInPlainString: Rule = {
  id: "placeholder-in-plain-string",
  summary: "A message names a local variable in a placeholder, in a string that fills none in",
  languages: ["javascript", "python"],
  category: "typo",
  severity: "low",
  silent: true,
  javascript: {
    Literal(node, source) {
      const { parent } = node;
      const name = typeof node.value === "string" ? /\$\{([A-Za-z_]\w*)[\w.]*\}/.exec(node.value)?.[1] : undefined;
      if (!name || (parent?.type !== "NewExpression" && parent?.type !== "CallExpression")) return undefined;
      return unfilled(node, name, parent.callee, "Use backticks for the string.", source);
    },
  },
  python: {
    argument_list({ children, parent }, source) {
      const [node] = children;
      const name =
        node && children.length === 1
          ? /(?<![{$\\])\{([A-Za-z_]\w*)[\w.]*(![rs])?\}/.exec(source.string(node) ?? "")?.[1]
          : undefined;
      if (!node || !name || !parent?.children[0] || /^r?f/i.test(textOf(node, source))) return undefined;
      return unfilled(node, name, parent.children[0], "Put `f` before the string.", source);
    },
  },
};

function unfilled(node: SyntaxNode, name: string, callee: SyntaxNode, fix: string, source: Source): Hit | undefined {
  if (!showsText.test(textOf(callee, source))) return undefined;
  const above = source.text.slice(Math.max(0, node.start - 1000), node.start);
  // The name must stand in the code above, not only in other strings.
  if (
    !above
      .replace(/(["'`]).*?\1/g, "")
      .split(/\W+/)
      .includes(name)
  )
    return undefined;
  return {
    at: node,
    title: `The placeholder for \`${name}\` is never filled in`,
    what: `The message has a placeholder for \`${name}\`, in a plain string.`,
    why: "Its reader sees the braces and the name, not the value.",
    fix,
  };
}
