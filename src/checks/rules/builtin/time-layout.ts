import type { Rule } from "../rule.js";
import { textOf } from "../source.js";

export const timeLayout: Rule = {
  id: "time-layout",
  summary: "A time layout written as `YYYY-MM-DD`, or with a 12-hour clock and no AM or PM",
  languages: ["go"],
  category: "typo",
  severity: "high",
  silent: true,
  invocation({ callee, args: [first] }, source) {
    const layout =
      first && /(\.Format|^time\.Parse(InLocation)?)$/.test(textOf(callee, source)) && source.string(first);
    if (!first || !layout) return undefined;
    if (/^yyyy\W?mm\W?dd/i.test(layout) && !/gtime|carbon/.test(source.text)) {
      return {
        at: first,
        title: `"${layout}" is not a Go time layout`,
        what: "Go's layouts are written with the reference time, and other letters stand for themselves.",
        why: "Formatting gives the letters back, and parsing always fails.",
        fix: 'Write it in the form "2006-01-02 15:04:05".',
      };
    }
    if (!/2006.*[ T]03:04/.test(layout) || /pm/i.test(layout)) return undefined;
    return {
      at: first,
      title: `"${layout}" has a 12-hour clock with no AM or PM`,
      what: "`03` is the hour from 01 to 12.",
      why: "Afternoon times are written as morning ones, and hours above 12 do not parse.",
      fix: "Use `15` for the hour.",
    };
  },
};
