import type { Rule } from "../rule.js";
import { code, textOf } from "../source.js";

const proper: Record<string, string> = {
  lstrip: "removeprefix",
  rstrip: "removesuffix",
  TrimLeft: "TrimPrefix",
  TrimRight: "TrimSuffix",
};

export const trimAsPrefix: Rule = {
  id: "trim-as-prefix",
  summary: '`rstrip(".json")` or `TrimLeft(s, "http://")`, which remove a set of characters and not that text',
  languages: ["python", "go"],
  category: "logical",
  severity: "medium",
  silent: true,
  invocation({ node, callee, args }, source) {
    const name = source.member(callee)?.name ?? "";
    const last = Object.hasOwn(proper, name) ? args.at(-1) : undefined;
    const text = last && source.string(last);
    if (!last || !text || !/^(\.[a-z]{2,}|[A-Za-z]{3,}(:\/\/|[:/_.= -])|[/_][a-z]{3,}\/?)$/.test(text))
      return undefined;
    if (/abc|aeiou/i.test(text)) return undefined;
    return {
      at: node,
      title: `\`${name}\` removes any of the characters in ${textOf(last, source)}, not that text`,
      what: `${code(node, source)} goes on removing for as long as it meets one of those characters.`,
      why: "It eats into the rest of any value that has one of them next to the part to remove.",
      fix: `Use \`${proper[name]}\`.`,
    };
  },
};
