import { unique } from "../contract/lists.js";
import { isValue, quoted, tellingLines } from "./error-text.js";
import { type Cell, type CellId, failuresOf } from "./matrix/types.js";

/** What a cell's failures have in common with all others of the same causes, and with no others. */
export function signatureOf(cell: Cell): string {
  const errors = failuresOf(cell).flatMap(({ errors }) => errors.map((error) => normalise(error, cell)));
  return unique(errors.filter(Boolean)).sort().join(" ‖ ") || "(no error was recorded)";
}

const httpStatus =
  /(?:(?<![\w:./-])|\bstatus"?:)[45]\d\d(?!\w|\.\d| ?ms| (?:different |differing |changed )?pixels| px differ)/;

function normalise(error: string, cell: CellId): string {
  const lines = tellingLines(error);
  // An address is part of the cause where a server answered it, and not where nothing did.
  const keepsRoutes = lines.some((line) => httpStatus.test(line));
  return unique(lines.map((line) => mask(line, cell, keepsRoutes))).join(" | ");
}

type Rule = [RegExp, string];

/** What a machine makes up anew for each run. */
const generated: Rule[] = [
  [/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<id>"],
  [
    /(\blocalhost|\b\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\]|::1?|\b(?:ECONN\w+|ETIMEDOUT) [\w.-]+):\d{2,5}\b/g,
    "$1:<port>",
  ],
  [/(?<=[a-z]\.[a-z]{2,12}):\d{4,5}\b/g, ":<port>"],
  [
    /\b((?:request|trace|session|correlation)[ _-]?id[ =:]+|(?:hash|sha|commit|build)[=:] ?)(?=[a-z_-]*\d)[\w-]+/gi,
    "$1<id>",
  ],
  [/\b0x[\da-f]{6,}\b|(?<![#\w])(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,}\b|\bsha\d+-[\w+/]{20,}=*/gi, "<hash>"],
];
/** Not for a value or a selector, where any of these may be what the test is about. */
const incidental: Rule[] = [
  [/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:?\d\d)?/g, "<time>"],
  [/\b(port|pid|worker|line|col|column)([ =:#]+)\d+/gi, "$1$2<n>"],
  [/(?<![#\w])[a-f]{7,}\b/gi, "<hash>"],
  [/\b\d+(?:[.,]\d+)*(?= ?(?:different |differing |changed )?(?:pixels?|px differ))/gi, "<n>"],
  [/(?<=\bratio[ :=]+)[\d.]*\d|\b\d+(?:\.\d+)?(?=% (?:of (?:all |the )?(?:image )?pixels|differ))/gi, "<n>"],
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
/** As in `index-BxK3_a9z.js`, but not in `app-Settings.js`. */
const bundleHash = /[.-](?:[\da-f]{6,}|(?=[\w-]{0,7}[\dA-Z])(?![A-Z][a-z]{7})[\w-]{8})(?=\.\w+$)/;
const neverRoute = /^(?:[A-Za-z]:[\\/]|~\/|\/(?:Users|tmp|var|usr|mnt|__w|private\/(?:tmp|var))\/)/;
/** A site may have such a route too. */
const diskRoot = /^\/(?:home|private|opt|root|srv|builds?|work\w*|ci|runner)\//;

/** How much of an address or a path is part of the cause. Its folder on a disk never is. */
type Kept = "nothing" | "name" | "query";

function mask(line: string, cell: CellId, keepsRoutes: boolean): string {
  const hostless = line.replace(`[${cell.host}]`, "[<host>]");
  const maskValue = (value: string): string => maskText(value, cell, "query", generated);
  if (isValue(line)) return maskValue(hostless);

  const isComparison = /\b(expected|assert)\b| [=!]==? /i.test(line);
  const rules = [...generated, ...incidental, ...(isComparison ? [] : [longNumber])];
  const parts = isComparison || /\b(locator|getBy\w+)\(/.test(line) ? hostless.split(quoted) : [hostless];
  return parts
    .map((part, index) => (index % 2 ? maskValue(part) : maskText(part, cell, keepsRoutes ? "name" : "nothing", rules)))
    .join("");
}

function maskText(text: string, cell: CellId, kept: Kept, rules: Rule[]): string {
  const placed = text.replace(places, (place, offset: number) => {
    const word = place.replace(/[.,:;]+$/, "");
    const isModule = /\b(module|import|resolve)\W{1,3}$/i.test(text.slice(Math.max(offset - 12, 0), offset));
    return maskPlace(word, cell, isModule ? "name" : kept) + place.slice(word.length);
  });
  return rules.reduce((masked, [pattern, name]) => masked.replace(pattern, name), placed);
}

function maskPlace(place: string, cell: CellId, kept: Kept): string {
  const [, origin, rest = place] = /^([a-z-]+:\/\/[^/?#]*)(.*)$/.exec(place) ?? [];
  const path = rest.replace(/[?#].*/, "").replace(/(:\d+)+$/, "");
  const isFile = fileEnding.test(path);
  const hasLine = /:\d+$/.test(rest);
  if (hasLine && (isFile || origin || /[/\\]/.test(path))) return "<path>";

  const tells = kept !== "nothing";
  const parts = path.split(/[/\\]/).map((part) => maskPart(part, cell));
  const name = (parts.at(-1) ?? "").replace(bundleHash, ".<hash>");
  const masked = tells && isFile ? `<path>/${name}` : "<path>";
  if (origin) {
    const query = kept === "query" ? (/[?#].*/.exec(rest)?.[0].replace(/\d{10,}/g, "<n>") ?? "") : "";
    const site = origin.replace(/:\d+$/, ":<port>").replace(`//${cell.host}.`, "//<host>.");
    return site + (tells && !isFile ? parts.join("/") : `/${masked}`) + query;
  }
  if (parts.length === 1) return isFile ? name : place;
  if (isFile || neverRoute.test(path) || (!tells && diskRoot.test(path))) return masked;
  return path.startsWith("/") ? parts.join("/") : place;
}

function maskPart(part: string, { host, scenario }: CellId): string {
  const stem = part.replace(/\..*/, "");
  if (part === host || stem === host) return part.replace(host, "<host>");
  if (part === scenario || stem === scenario) return part.replace(scenario, "<scenario>");
  if (/^[\da-f]{6,}$/.test(part) && /\d/.test(part)) return "<n>";
  return part.replace(/(?<=^|[_-])\d{1,6}(?=$|[._-])/g, "<n>");
}
