import { forTerminal } from "../report/text.js";

const mostLines = 24;
const longestLine = 600;
const longestError = 20_000;

const noise = [
  /^at (.*:\d+(:\d+)?\)?|.*\((<anonymous>|native|index \d+|Native Method|Unknown Source)\)|<anonymous>)$/,
  /^(>? ?\d+ ?\||\|\s*\^*$|❯ )/,
  /^(File ".*", line \d+|Traceback \(most|\.\.\. \d+ more$|[~^]+$|[─═-]{5,})/,
  /^(Expected|Received|Previous|Diff): +\S+\.png$/,
];
/** The lines of Playwright's call log that name the element, or what kept it from being used. */
const tellingStep = /^- (waiting for (locator|getBy|frameLocator|selector)|element is not |<.*intercepts pointer)/;

/** The message, without stack frames, quoted source, attachments and the log of a runner's own retries. */
export function tellingLines(error: string): string[] {
  const [message = ""] = forTerminal(withoutPythonSource(error)).split(/^ *(?:attachment #\d+|Error Context):/m);
  const lines = message.split("\n").map((line) => line.trim().slice(0, longestLine).replace(/\s+/g, " "));
  const log = lines.indexOf("Call log:");
  const namesElement = lines.some((line) => line.startsWith("Locator:"));
  return lines
    .filter((line, index) => line && (log < 0 || index < log || (!namesElement && tellingStep.test(line))))
    .filter((line) => !noise.some((pattern) => pattern.test(line)))
    .slice(0, mostLines);
}

/** pytest quotes the test's source first, and marks the lines of the error with `E`. */
function withoutPythonSource(error: string): string {
  const marked = error.match(/^E {3,}.*/gm)?.map((line) => line.slice(1));
  return (marked?.join("\n") ?? error).slice(0, longestError).replace(/^ *File "[^"\n]*", line \d+.*\n {4,}\S.*/gm, "");
}

/** Whether a line gives an expected or a received value, or names an element. */
export function isValue(line: string): boolean {
  return /^[-+] |^(expected|received|actual)\b[\w ]{0,20}:|^locator:/i.test(line);
}

/** Captures the whole. An apostrophe opens nothing. */
export const quoted = /((?<!\w)'[^']*'|"[^"]*"|(?<=: ?)<[^<>]*>)/g;

/** Whether an error is that of a screenshot that differs from its golden, and not merely one that mentions such things. */
export function isVisual(error: string): boolean {
  return tellingLines(error)
    .filter((line) => !isValue(line))
    .map((line) => line.replace(quoted, "").replace(/(?<!\S)(?!\S*\.png\b)\S*\/\S*/g, ""))
    .some(
      (line) =>
        /screenshot|image ?snapshot|golden|\bpixels?\b|\bvisual\b/i.test(line) &&
        /toHaveScreenshot|diff|match|compar|chang|regress|\bsame\b|\bequal|identical|threshold/i.test(line),
    );
}
