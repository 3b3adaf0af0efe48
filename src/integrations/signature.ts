import { unique } from "../contract/lists.js";
import { forTerminal } from "../report/text.js";
import { type Cell, type CellId, failuresOf } from "./matrix/types.js";

const mostLines = 24;
const longestLine = 600;

/** What a cell's failures have in common with all others of the same causes, and with no others. */
export function signatureOf(cell: Cell): string {
  const errors = failuresOf(cell).flatMap(({ errors }) => errors.map((error) => normalise(error, cell)));
  return unique(errors.filter(Boolean)).sort().join(" ‖ ") || "(no error was recorded)";
}

/** Whether an error is that of a screenshot that differs from its golden. */
export function isVisual(error: string): boolean {
  return tellingLines(error).some((line) => /screenshot|image ?snapshot|golden|\bpixels?\b|\bvisual\b/i.test(line));
}

const httpStatus =
  /(?:(?<![\w:./-])|\bstatus"?:)[45]\d\d(?!\w|\.\d| ?ms| (?:different |differing |changed )?pixels| px differ)/;

function normalise(error: string, cell: CellId): string {
  const lines = tellingLines(error);
  // An address is part of the cause where a server answered it, and not where nothing did.
  const keepsRoutes = lines.some((line) => httpStatus.test(line));
  return unique(lines.map((line) => mask(line, cell, keepsRoutes))).join(" | ");
}

const noise = [
  /^at (.*:\d+(:\d+)?\)?|.*\((<anonymous>|native|index \d+|Native Method|Unknown Source)\)|<anonymous>)$/,
  /^(>? ?\d+ \||\|\s*\^*$)/,
  /^(File ".*", line \d+|Traceback \(most|\.\.\. \d+ more$|\^+$|[─═-]{5,})/,
  /^(Expected|Received|Previous|Diff): +\S+\.png$/,
];
/** The lines of Playwright's call log that name the element, or what kept it from being used. */
const tellingStep = /^- (waiting for (locator|getBy|frameLocator|selector)|element is not |<.*intercepts pointer)/;

/** The message, without stack frames, quoted source, attachments and the log of a runner's own retries. */
function tellingLines(error: string): string[] {
  const [message = ""] = forTerminal(error.slice(0, 20_000)).split(/^ *(?:attachment #\d+|Error Context):/m);
  const lines = message.split("\n").map((line) => line.trim().slice(0, longestLine).replace(/\s+/g, " "));
  const log = lines.indexOf("Call log:");
  const namesElement = lines.some((line) => line.startsWith("Locator:"));
  return lines
    .filter((line, index) => line && (log < 0 || index < log || (!namesElement && tellingStep.test(line))))
    .filter((line) => !noise.some((pattern) => pattern.test(line)))
    .slice(0, mostLines);
}

type Rule = [RegExp, string];

const everywhere: Rule[] = [
  [/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<id>"],
  [/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?/g, "<time>"],
  [
    /(\blocalhost|\b\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\]|::1?|\b(?:ECONN\w+|ETIMEDOUT) [\w.-]+):\d{2,5}\b/g,
    "$1:<port>",
  ],
  [/(?<=[a-z]\.[a-z]{2,12}):\d{4,5}\b/g, ":<port>"],
  [
    /\b((?:request|trace|session|correlation)[ _-]?id[ =:]+|(?:hash|sha|commit|build)[=:] ?)(?=[a-z_-]*\d)[\w-]+/gi,
    "$1<id>",
  ],
  [/\b(port|pid|worker|line|col|column)([ =:#]+)\d+/gi, "$1$2<n>"],
  [/\b0x[\da-f]{6,}\b|(?<![#\w])(?=\d*[a-f])[\da-f]{7,}\b|\bsha\d+-[\w+/]{20,}=*/gi, "<hash>"],
  [/\b\d+(?:[.,]\d+)*(?= ?(?:different |differing |changed )?(?:pixels?|px differ))/gi, "<n>"],
  [/(?<=\bratio[ :=]+)[\d.]*\d|\b\d+(?:\.\d+)?(?=% (?:of (?:all |the )?(?:image )?pixels|differ))/gi, "<n>"],
];
/** Not for a line that gives an expected or a received value. */
const timings: Rule[] = [
  [
    /(?<![\w.#-])(?:\d+m ?)?\d+(?:[.,]\d+)* ?(?:[mµn]?s|msecs?|secs?|(?:milli)?seconds?|min(?:ute)?s?)\b/g,
    "<duration>",
  ],
  [/\b\d\d?:\d\d:\d\d([.,]\d+)?\b|(?<=\b(?:timeout|elapsed|duration)[=:] ?)[\d.]*\d\b/gi, "<duration>"],
];
/** A hash that happens to have only digits, or a time since the epoch. */
const longNumber: Rule = [/(?<![#\w])\d{7,}\b/g, "<hash>"];

/** An address, or a word with a slash in it, or a file's name with a line number. */
const places =
  /\b[a-z][a-z-]{1,15}:\/\/(?:\[[\da-f:]+\])?[^\s"'`<>)\]]+|(?<![^\s"'`(=[,])(?:[A-Za-z]:)?[\w@~.+%/\\-]+(?::\d+){0,2}/g;
const fileEnding =
  /\.(?:[cm]?[jt]sx?|json|vue|svelte|astro|s?css|html?|png|jpe?g|webp|svg|woff2?|map|wasm|py|rb|go|java|kt|cs|php|zip|log|txt|md|xml|ya?ml)$/i;
const diskRoot =
  /^(?:[A-Za-z]:[\\/]|~\/|\/(?:home|Users|tmp|var|private|opt|usr|root|mnt|srv|builds?|work\w*|ci|runner|__w)\/)/;

function mask(line: string, cell: CellId, keepsRoutes: boolean): string {
  const isValue = /^[-+] |^(expected|received|actual)\b[\w ]{0,20}:/i.test(line);
  const isComparison = isValue || /\bexpected\b/i.test(line);
  const hostless = line.replace(`[${cell.host}]`, "[<host>]");
  const placed = hostless.replace(places, (place, offset: number) => {
    const word = place.replace(/[.,:;]+$/, "");
    const isModule = /\b(module|import|resolve)\W{1,3}$/i.test(hostless.slice(Math.max(offset - 12, 0), offset));
    return maskPlace(word, cell, keepsRoutes || isValue || isModule) + place.slice(word.length);
  });
  const rules = [...everywhere, ...(isValue ? [] : timings), ...(isComparison ? [] : [longNumber])];
  return rules.reduce((text, [pattern, name]) => text.replace(pattern, name), placed);
}

/** `tells` is true where the thing's name is part of the cause. Its folder never is. */
function maskPlace(place: string, cell: CellId, tells: boolean): string {
  const [, origin, rest = place] = /^([a-z-]+:\/\/[^/?#]*)(.*)$/.exec(place) ?? [];
  const path = rest.replace(/[?#].*/, "").replace(/(:\d+)+$/, "");
  const isFile = fileEnding.test(path);
  const hasLine = /:\d+$/.test(rest);
  if (hasLine && (isFile || origin || /[/\\]/.test(path))) return "<path>";

  const parts = path.split(/[/\\]/).map((part) => maskPart(part, cell));
  const name = (parts.at(-1) ?? "").replace(/[.-](?:[\da-f]{6,}|(?=[\w-]{0,7}[\dA-Z])[\w-]{8})(?=\.\w+$)/, ".<hash>");
  const masked = tells && isFile ? `<path>/${name}` : "<path>";
  if (origin)
    return (
      origin.replace(/:\d+$/, ":<port>").replace(`//${cell.host}.`, "//<host>.") +
      (tells && !isFile ? parts.join("/") : `/${masked}`)
    );
  if (parts.length === 1) return isFile ? name : place;
  if (isFile || diskRoot.test(path)) return masked;
  return path.startsWith("/") ? parts.join("/") : place;
}

function maskPart(part: string, { host, scenario }: CellId): string {
  const stem = part.replace(/\..*/, "");
  if (part === host || stem === host) return part.replace(host, "<host>");
  if (part === scenario || stem === scenario) return part.replace(scenario, "<scenario>");
  if (/^[\da-f]{6,}$/.test(part) && /\d/.test(part)) return "<n>";
  return part.replace(/(?<=^|[_-])\d{1,6}(?=$|[._-])/g, "<n>");
}
