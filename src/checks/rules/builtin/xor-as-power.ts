import type { Rule } from "../rule.js";
import { code, everyLanguage, textOf } from "../source.js";

export const xorAsPower: Rule = {
  id: "xor-as-power",
  summary: "`2 ^ 32` or `10 ^ 6`, where `^` is exclusive or",
  languages: everyLanguage,
  category: "formula",
  severity: "high",
  silent: true,
  binary({ node, operator, left, right }, source) {
    if (operator !== "^") return undefined;
    // `^` binds loosely, so `2 ^ 31 - 1` and `5 * 10 ^ 3` split in the middle.
    const base = /(?:^|[*/] *)(2|10)$/.exec(textOf(left, source))?.[1];
    const exponent = /^([1-9]\d?)(?: *- *1)?$/.exec(textOf(right, source))?.[1];
    if (!base || !exponent) return undefined;
    const power =
      source.language !== "go" ? `${base} ** ${exponent}` : base === "2" ? `1 << ${exponent}` : `1e${exponent}`;
    return {
      at: node,
      title: `${code(node, source)} is an exclusive or, not a power`,
      what: `\`${base} ^ ${exponent}\` is ${Number(base) ^ Number(exponent)}.`,
      why: `${base} to the power of ${exponent} is ${BigInt(base) ** BigInt(exponent)}.`,
      fix: `Write \`${power}\`.`,
    };
  },
};
