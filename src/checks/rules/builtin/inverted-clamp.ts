import type { Rule } from "../rule.js";
import { code, everyLanguage, type Source, type SyntaxNode, textOf } from "../source.js";

export const invertedClamp: Rule = {
  id: "inverted-clamp",
  summary: "`min(0, max(100, x))`: a clamp whose bounds are the wrong way round",
  languages: everyLanguage,
  category: "formula",
  severity: "high",
  silent: true,
  invocation({ node }, source) {
    const outer = boundOf(node, source);
    const inner = outer && boundOf(outer.other, source);
    if (!outer || !inner || outer.isMin === inner.isMin) return undefined;
    const [ceiling, floor] = outer.isMin ? [outer.limit, inner.limit] : [inner.limit, outer.limit];
    if (ceiling >= floor) return undefined;
    return {
      at: node,
      title: `This clamp always gives ${outer.limit}`,
      what: `${code(node, source)} asks for a value that is at least ${floor} and at most ${ceiling}.`,
      why: "No value is both, so the input is ignored.",
      fix: `Take the \`min\` with ${floor} and the \`max\` with ${ceiling}.`,
    };
  },
};

function boundOf(node: SyntaxNode, source: Source) {
  const call = source.invocation(node);
  const name = call?.args.length === 2 ? /^(?:math\.)?(min|max)$/i.exec(textOf(call.callee, source))?.[1] : undefined;
  const fixed = name ? call?.args.find((arg) => source.number(arg) !== undefined) : undefined;
  const other = call?.args.find((arg) => arg !== fixed);
  return fixed && other && { isMin: name?.toLowerCase() === "min", limit: source.number(fixed) as number, other };
}
