import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../contract/errors.js";
import { hashContent, hashOf } from "../../contract/hash.js";
import { packagePath, version } from "../../contract/package.js";
import { once } from "../../graph/collections.js";
import { writeAtomically } from "../../repo/stored.js";

/** Hashes the rules' own code, so that no change to a rule can leave a stale result behind. */
const rulesVersion = once(() => {
  const dir = packagePath("dist/checks/rules");
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".js"));
  return hashOf(version, ...files.sort().map((file) => readFileSync(join(dir, file), "utf8")));
});

/** The results of the last run, as JSON by key. The file is a version line, then `key checksum json` on each line. */
export function readCache(cacheDir: string): Map<string, string> {
  let lines: string[];
  try {
    lines = readFileSync(join(cacheDir, "rules.cache"), "utf8").split("\n");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return new Map();
    throw error;
  }
  const results = new Map<string, string>();
  for (const line of lines[0] === rulesVersion() ? lines.slice(1) : []) {
    const [key = "", checksum = ""] = line.split(" ", 2);
    const json = line.slice(key.length + checksum.length + 2);
    if (hashContent(json) === checksum) results.set(key, json);
  }
  return results;
}

export function writeCache(cacheDir: string, results: Map<string, string>): void {
  const lines = [...results].map(([key, json]) => `${key} ${hashContent(json)} ${json}`);
  writeAtomically(join(cacheDir, "rules.cache"), [rulesVersion(), ...lines].join("\n"));
}
