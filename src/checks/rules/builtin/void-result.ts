import type { Rule } from "../rule.js";

export const voidResult: Rule = {
  id: "void-result",
  summary: "The result of a function that returns nothing is tested, read or calculated with",
  languages: ["javascript", "python"],
  category: "logical",
  severity: "high",
  silent: true,
  call({ target, targetFile, file, use, at }) {
    if (target.result !== "nothing" || target.async || target.constructs || use === "dropped" || use === "other")
      return undefined;
    const isPython = file.endsWith(".py");
    return {
      at,
      title: `\`${target.name}\` returns nothing, but its result is used`,
      what: `\`${target.name}\` has no \`return\` with a value, and this code uses what it gives back.`,
      why: `The value is always \`${isPython ? "None" : "undefined"}\`.`,
      fix: `Return the value from \`${target.name}\`, or stop using its result.`,
      promise: { file: targetFile, start: target.start },
      // Assigning it is also a short way to clear a variable.
      lead: use === "assigned",
    };
  },
};
