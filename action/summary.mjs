import { count } from "../dist/contract/words.js";
import { dismissalsFile } from "../dist/findings/dismissals.js";
import { toKnown } from "../dist/findings/identity.js";
import { fence } from "../dist/report/markdown/escape.js";
import { fullEntry, headline } from "../dist/report/markdown/finding.js";
import { bullets, collapsed, firstOf, paragraphs } from "../dist/report/markdown/layout.js";
import { caveatsOf, coverageOf, spendOf } from "../dist/report/overview.js";
import { shorten } from "../dist/report/text.js";

export const isSecurity = ({ tags }) => tags.includes("security");

/** GitHub drops the whole of a step's summary that is larger. */
const mostBytes = 1024 * 1024;

/** The job summary, which anyone who can see the repository can read. Security findings are only counted. */
export function summaryOf(audit) {
  const whole = render(audit, (bug, index) => fullEntry(`${index + 1}.`, bug));
  if (Buffer.byteLength(whole) <= mostBytes) return whole;
  const brief = (bugs) =>
    bugs.map((bug) => ({ ...bug, title: shorten(bug.title, 300), quote: shorten(bug.quote, 2000) }));
  return render({ ...audit, blocking: brief(audit.blocking), others: brief(audit.others) }, headline);
}

function render({ result, verdict, blocking, others }, entryOf) {
  const withheld = [...blocking, ...others].filter(isSecurity).length;
  const [shown, rest] = [blocking, others].map((bugs) => bugs.filter((bug) => !isSecurity(bug)));
  const dismissed = shown.slice(0, 20).map((bug) => ({ ...toKnown(bug), why: "", date: result.run.date.slice(0, 10) }));
  return `${paragraphs(
    "## redhanded",
    ...caveatsOf(result).map((caveat) => `> **${caveat.headline}**`),
    `**${verdict}** ${coverageOf(result.files)}. ${spendOf(result)}.`,
    withheld > 0 && `${count(withheld, "security finding")} withheld. Audit the branch locally, or see code scanning.`,
    ...firstOf(shown, 20, (bug) => entryOf(bug, shown.indexOf(bug))),
    shown.length > 0 &&
      collapsed(
        `Not a bug? Add its entry, with your reason, to ${dismissalsFile}`,
        fence(JSON.stringify({ version: 1, dismissed }, null, 2), "json"),
      ),
    rest.length > 0 &&
      collapsed(
        `${count(rest.length, "older or lesser bug")}, not failing this check`,
        bullets(firstOf(rest, 100, headline)),
      ),
  )}\n`;
}
