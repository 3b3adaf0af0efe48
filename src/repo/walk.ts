import { type Dirent, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { codeOf } from "../contract/errors.js";
import { beyondBounds, checkFileCount, foreignFolder } from "./omissions.js";
import type { Snapshot } from "./types.js";

export interface Found {
  paths: string[];
  skipped: Snapshot["skipped"];
}

/** A `.gitignore`, and the folder that it is in, as a path prefix. */
type Rules = { prefix: string; patterns: Ignore };

/** Everything but folders under `start` ("" for the root), without git. It follows no link. */
export function walk(root: string, start: string, { honourIgnores = true } = {}): Found {
  const found: Found = { paths: [], skipped: [] };

  function visit(folder: string, inherited: Rules[]) {
    const prefix = folder === "" ? "" : `${folder}/`;
    let children: Dirent[];
    let rules = inherited;
    try {
      children = readdirSync(join(root, folder), { withFileTypes: true });
      if (honourIgnores && children.some((child) => child.name === ".gitignore" && child.isFile())) {
        rules = [
          { prefix, patterns: noPatterns().add(readFileSync(join(root, folder, ".gitignore"), "utf8")) },
          ...rules,
        ];
      }
    } catch (error) {
      found.skipped.push({ path: folder || ".", reason: unreadable(error) });
      return;
    }
    for (const child of children) {
      const path = prefix + child.name;
      if (child.name === ".git" || isIgnored(child.isDirectory() ? `${path}/` : path, rules)) continue;
      const reason = child.isDirectory() ? (beyondBounds(path) ?? foreignFolder(root, path)) : undefined;
      if (reason) found.skipped.push({ path, reason });
      else if (child.isDirectory())
        visit(
          path,
          rules.map((each) => admitting(path, each)),
        );
      else found.paths.push(path);
    }
    checkFileCount(found.paths.length, root);
  }

  visit(start, []);
  return found;
}

export function unreadable(error: unknown): string {
  return `could not be read (${codeOf(error) ?? "unknown error"})`;
}

/** Rules that ignore a folder ignore all that is in it, so they must be told when a nearer file has let it back in. */
function admitting(folder: string, rules: Rules): Rules {
  const path = `${folder.slice(rules.prefix.length)}/`;
  if (!rules.patterns.ignores(path)) return rules;
  const patterns = noPatterns()
    .add(rules.patterns)
    .add(`!/${path.replace(/[\\*?[]/g, "\\$&")}`);
  return { ...rules, patterns };
}

function noPatterns(): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true });
}

/** The nearest `.gitignore` with an opinion decides. */
function isIgnored(path: string, rules: Rules[]): boolean {
  for (const { prefix, patterns } of rules) {
    const { ignored, unignored } = patterns.test(path.slice(prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
