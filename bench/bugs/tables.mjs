// The figures as Markdown: one table for each group of targets, with an arm in each column.
const none = "–";
const percent = (value) => Math.round(value * 100);
const number = (value) => Number(value.toPrecision(2)).toLocaleString("en-US");
const interval = ({ value, low, high }) => `${percent(value)}% (${percent(low)}–${percent(high)})`;
const counted = (share) => (share ? `${share.count} of ${share.of}, ${interval(share)}` : none);
const sampled = (share) => (share ? `${interval(share)}, n=${share.of}` : none);
const cost = ({ perBug }) => (perBug ? `${number(perBug.value)} (${number(perBug.low)}–${number(perBug.high)})` : none);

const lines = {
  "Targets; failed runs": ({ targets, failed }) => `${targets}; ${failed}`,
  "Known bugs found †": ({ found }) => counted(found),
  "Known bugs lost at †": ({ lost }) =>
    Object.entries(lost)
      .map(([stage, count]) => `${stage}: ${count}`)
      .join("; ") || none,
  "Findings reported": ({ findings }) => findings,
  "Distinct real bugs †": ({ realBugs }) => realBugs,
  "Share of all that any arm found †": ({ ofAllReal }) => sampled(ofAllReal),
  "Worth fixing †": ({ worth }) => sampled(worth),
  "Worth fixing, of proven ones †": ({ worthOfProven }) => sampled(worthOfProven),
  "Worth fixing, of the top ten †": ({ worthOfTop }) => counted(worthOfTop),
  Proven: ({ proven }) => (proven?.count ? counted(proven) : none),
  "Known bugs fixed, of those found": ({ fixed }) => counted(fixed),
  "Existing tests broken": ({ broken }) =>
    broken ? `${broken.tests}, in ${broken.suites} suite${broken.suites > 1 ? "s" : ""}` : none,
  "Jobs for each real bug †": ({ jobs }) => cost(jobs),
  "Tokens for each real bug †": ({ tokens }) => cost(tokens),
  "Model seconds for each real bug †": ({ seconds }) => cost(seconds),
};

export function tables({ groups }) {
  const row = (cells) => `| ${cells.join(" | ")} |`;
  const tableOf = ({ name, rows }) =>
    [
      `### ${name}\n`,
      row(["", ...rows.map(({ title }) => title)]),
      `|${"---|".repeat(rows.length + 1)}`,
      ...Object.entries(lines).map(([label, cell]) => row([label, ...rows.map(cell)])),
    ].join("\n");
  const key =
    "† rests on model labels. The rest was counted or executed. Brackets hold 95% intervals, and n is the number of bugs judged.";
  return `${[...groups.map(tableOf), key].join("\n\n")}\n`;
}
