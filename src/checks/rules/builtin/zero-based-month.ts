import type { Node } from "oxc-parser";
import { memberOf } from "../javascript/source.js";
import type { Rule } from "../rule.js";
import { type Source, textOf } from "../source.js";
import { wordsOf } from "../words.js";

export const zeroBasedMonth: Rule = {
  id: "zero-based-month",
  summary: "A date is written out with `getMonth()` and no `+ 1`, or with `getDay()` for the day of the month",
  languages: ["javascript"],
  category: "formula",
  severity: "high",
  silent: true,
  javascript: {
    CallExpression(node, source) {
      const [, utc = "", part] = /^get(UTC)?(Month|Day)$/.exec(memberOf(node.callee)?.name ?? "") ?? [];
      const shown = part && textAround(node, source);
      const text = shown ? textOf(shown, source) : "";
      if (!/get(UTC)?FullYear/.test(text) || !/["'`}][-/.]["'`$]/.test(text)) return undefined;
      if (!shown || (part === "Day" && /get(UTC)?Date/.test(text))) return undefined;
      const isMonth = part === "Month";
      return {
        at: node,
        title: isMonth ? "The month in this date is one too low" : "This date shows the weekday as its day",
        what: `\`get${utc}${part}()\` is written into a date beside the year.`,
        why: isMonth ? "It counts from 0, so January is shown as 0." : "It gives the day of the week, from 0 to 6.",
        fix: isMonth ? "Add 1." : `Use \`get${utc}Date()\`.`,
        // A key for grouping only has to be the same each time.
        lead: wordsOf(source.text.slice(Math.max(0, shown.start - 40), shown.start)).some((word) =>
          /^(keys?|id)$/.test(word),
        ),
      };
    },
  },
};

/** The template or chain of `+` that a value is put into as it is. */
function textAround(node: Node, source: Source): Node | undefined {
  const { parent } = node;
  if (parent?.type === "TemplateLiteral") return parent;
  if (parent?.type !== "BinaryExpression" || parent.operator !== "+") return undefined;
  // Added to anything but text, it is being corrected.
  if (!/["'`]/.test(textOf(parent.left === node ? parent.right : parent.left, source))) return undefined;
  let whole: Node = parent;
  while (whole.parent?.type === "BinaryExpression" && whole.parent.operator === "+") whole = whole.parent;
  return whole;
}
