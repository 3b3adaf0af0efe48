import type { Rule } from "../rule.js";
import { code, everyLanguage, type Source, type SyntaxNode } from "../source.js";
import { wordsOf } from "../words.js";

const seconds: Record<string, number> = { ms: 0.001, second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 };
const spellings: Record<string, string> = { millis: "ms", millisecond: "ms", msec: "ms", sec: "second", min: "minute" };

export const timeConstant: Rule = {
  id: "time-constant",
  summary: "A constant such as `SECONDS_PER_DAY` or `ONE_HOUR_MS` whose value is not what its name says",
  languages: everyLanguage,
  category: "formula",
  severity: "high",
  silent: true,
  assignment({ node, name, value }, source) {
    if (!/hour|day|week|minute|sec/i.test(name)) return undefined;
    const units = unitsIn(name);
    const actual = productOf(value, source);
    if (!units || !actual) return undefined;
    const [small, large] = units;
    const expected = Math.round((seconds[large] ?? 0) / (seconds[small] ?? 1));
    if (expected <= 1 || actual === expected) return undefined;
    const smalls = small === "ms" ? "milliseconds" : `${small}s`;
    return {
      at: node,
      title: `\`${name}\` is ${actual}, but one ${large} is ${expected} ${smalls}`,
      what: `${code(value, source)} gives ${actual}.`,
      why: `The name promises the number of ${smalls} in one ${large}, so all that is calculated from it is out.`,
      fix: `Make it ${expected}, or name it for what it holds.`,
      // A working day or week is shorter than a whole one.
      lead: small === "hour" || small === "day",
    };
  },
};

/** The smaller and the larger unit, when the name says nothing else. */
function unitsIn(name: string): [string, string] | undefined {
  const words = wordsOf(name);
  // `minInSeconds` is a minimum, and `hoursInMs` any number of hours.
  if (words[0] === "min") return undefined;
  const isPlural = words[0]?.endsWith("s");
  const phrase = words
    .map((word) => spellings[word] ?? spellings[word.slice(0, -1)] ?? (word === "ms" ? word : word.replace(/s$/, "")))
    .join(" ");
  const per = /^(\w+) (?:per|in)(?: an?| one)? (\w+)$/.exec(phrase);
  const one = /^(?:one )?(\w+)(?: in)? (\w+)$/.exec(phrase);
  const pairs = [per && [per[1], per[2]], one && !isPlural && /^one | in | ms$/.test(phrase) && [one[2], one[1]]] as (
    | [string, string]
    | null
  )[];
  return pairs.find((pair) => pair && (seconds[pair[0]] ?? Infinity) < (seconds[pair[1]] ?? 0)) ?? undefined;
}

function productOf(node: SyntaxNode, source: Source): number | undefined {
  const product = source.binary(node);
  if (product?.operator !== "*") return source.number(node);
  return (productOf(product.left, source) ?? 0) * (productOf(product.right, source) ?? 0);
}
