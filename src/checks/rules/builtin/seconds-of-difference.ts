import type { Rule } from "../rule.js";
import { code, textOf } from "../source.js";

export const secondsOfDifference: Rule = {
  id: "seconds-of-difference",
  summary: "`(end - start).seconds`, which leaves out whole days",
  languages: ["python"],
  category: "formula",
  severity: "medium",
  silent: true,
  python: {
    attribute(node, source) {
      const [object, name] = node.children;
      if (!object || !name || source.binary(object)?.operator !== "-" || textOf(name, source) !== "seconds")
        return undefined;
      if (source.text.slice(Math.max(0, node.start - 300), node.end + 300).includes(".days")) return undefined;
      return {
        at: node,
        title: "`.seconds` leaves out the days of a time difference",
        what: `${code(node, source)} is only the part of the difference that is under one day.`,
        why: "It wraps to 0 every 24 hours, and a difference of minus one second gives 86399.",
        fix: "Use `.total_seconds()`.",
      };
    },
  },
};
