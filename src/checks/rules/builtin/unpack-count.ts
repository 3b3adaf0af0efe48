import type { Rule } from "../rule.js";

export const unpackCount: Rule = {
  id: "unpack-count",
  summary: "A result is unpacked into more or fewer names than the function always returns",
  languages: ["python"],
  category: "inconsistency",
  severity: "high",
  silent: false,
  call({ target, targetFile, use, at }) {
    if (typeof use !== "object" || !("unpacked" in use) || target.async) return undefined;
    if (typeof target.result !== "number" || target.result === use.unpacked) return undefined;
    return {
      at,
      title: `\`${target.name}\` returns ${target.result} values, which are unpacked into ${use.unpacked} names`,
      what: `Every \`return\` in \`${target.name}\` gives ${target.result} values.`,
      why: "Python raises `ValueError` whenever this line runs.",
      fix: `Unpack ${target.result} values.`,
      promise: { file: targetFile, start: target.start },
    };
  },
};
