import { posix } from "node:path";
import picomatch from "picomatch";
import { typeByName } from "./languages.js";
import { selfAndParents } from "./paths.js";
import { readText } from "./text.js";
import type { Scope, SnapshotFile } from "./types.js";

/** Adjusts each file's tier, in place, by what the manifests, the config and the user say. The user has the last word. */
export function settleTiers(files: SnapshotFile[], dir: string, scope: Scope) {
  const entryPoints = new Set(files.flatMap(({ path }) => declaredEntryPoints(dir, path)));
  const isTier1 = globMatcher(scope.tier1);
  const named = new Set(scope.paths);
  const holdsSource = new Set(files.filter(({ tier }) => tier < 3).flatMap(({ path }) => selfAndParents(path)));
  for (const file of files) {
    if (file.kind === "source" && entryPoints.has(file.path)) raise(file, 1, "entry point");
    if (isTier1(file.path)) raise(file, 1, "matches a tier-1 pattern");
    const name = selfAndParents(file.path).find((path) => named.has(path));
    if (name === undefined) continue;
    // Naming `src` does not ask for a close reading of the tests inside it. Naming `test` does.
    const isAskedFor = !holdsSource.has(name) && (file.kind !== "test" || typeByName(file.path)?.family === "source");
    if (name === file.path || isAskedFor || file.kind === "generated") raise(file, 2, "named");
    if (file.kind === "generated") file.kind = "source";
  }
}

function raise(file: SnapshotFile, tier: 1 | 2, tierReason: string) {
  if (tier < file.tier) Object.assign(file, { tier, tierReason });
}

/**
 * As in `.gitignore`, a pattern with no slash matches at any depth, one that matches a folder covers its files, and one
 * that ends in a slash matches only folders.
 */
export function globMatcher(globs: string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const matchesFolder = compile(globs);
  const matchesFile = compile(globs.filter((glob) => !glob.endsWith("/")));
  return (path) => selfAndParents(path).some((part) => (part === path ? matchesFile : matchesFolder)(part));
}

/** Parentheses that offer no choice are part of a name, as in the route group `app/(auth)`. */
const namingParentheses = /(?<![@!+*?\\])\(([^()|\\]*)\)/g;

function compile(globs: string[]): (path: string) => boolean {
  const patterns = globs
    .map((glob) => glob.replace(/\/$/, "").replace(namingParentheses, String.raw`\($1\)`))
    .filter((glob) => glob !== "")
    .map((glob) => (glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`))
    .filter((glob) => glob !== "");
  return picomatch(patterns, { dot: true, nonegate: true });
}

function declaredEntryPoints(dir: string, path: string): string[] {
  if (posix.basename(path) !== "package.json") return [];
  try {
    const { main, module, bin, exports } = JSON.parse(readText({ dir }, path));
    return stringsIn([main, module, bin, exports]).flatMap((target) =>
      ["", ".js", "/index.js"].map((ending) => posix.join(posix.dirname(path), target + ending)),
    );
  } catch {
    // A broken manifest is for the audit to report.
    return [];
  }
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
