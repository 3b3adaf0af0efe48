import type { Hit, Rule } from "../rule.js";
import { type Source, type SyntaxNode, textOf } from "../source.js";

export const bareDuration: Rule = {
  id: "bare-duration",
  summary: "`time.Sleep(5)` or `http.Client{Timeout: 30}`, which count nanoseconds",
  languages: ["go"],
  category: "formula",
  severity: "high",
  silent: true,
  invocation: ({ callee, args }, source) =>
    /^(time\.(Sleep|After|Tick|NewTimer|NewTicker)|context\.WithTimeout)$/.test(textOf(callee, source))
      ? bare(args.at(-1), source)
      : undefined,
  assignment({ node, name, value }, source) {
    const literal = name.endsWith("Timeout") && node.type === "keyed_element" ? node.parent?.parent : undefined;
    return literal && /^(http\.(Client|Server|Transport)|net\.Dialer)\{/.test(textOf(literal, source))
      ? bare(value, source)
      : undefined;
  },
};

function bare(node: SyntaxNode | undefined, source: Source): Hit | undefined {
  const count = node && source.number(node);
  // 1 is a way to yield, and a large number was worked out in nanoseconds.
  if (!node || !count || count <= 1 || count > 60_000) return undefined;
  return {
    at: node,
    title: `This duration is ${count} nanoseconds`,
    what: `${count} is used as a \`time.Duration\` with no unit.`,
    why: "A duration counts nanoseconds, so it is over at once.",
    fix: `Give it a unit, such as \`${count} * time.${count < 100 ? "Second" : "Millisecond"}\`.`,
  };
}
