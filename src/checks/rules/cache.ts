import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "../../contract/hash.js";
import { packagePath, version } from "../../contract/package.js";
import { readCacheFile, writeCacheFile } from "../../graph/cache-file.js";
import { once } from "../../graph/collections.js";

const fileName = "rules.cache";

/** Hashes the rules' own code, so that no change to a rule can leave a stale result behind. */
const rulesVersion = once(() => {
  const dir = packagePath("dist/checks/rules");
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".js"));
  return hashOf(version, ...files.sort().map((file) => readFileSync(join(dir, file), "utf8")));
});

/** The results of the last run, by key. Each line of the file is a key, a space and its result. */
export function readCache(cacheDir: string): Map<string, Buffer> {
  const bytes = readCacheFile(join(cacheDir, fileName), rulesVersion()) ?? Buffer.alloc(0);
  const results = new Map<string, Buffer>();
  for (let start = 0; start < bytes.length; ) {
    const [space, end] = [bytes.indexOf(" ", start), bytes.indexOf("\n", start)];
    results.set(bytes.toString("utf8", start, space), bytes.subarray(space + 1, end));
    start = end + 1;
  }
  return results;
}

export function writeCache(cacheDir: string, results: Map<string, Buffer>): void {
  const newline = Buffer.from("\n");
  const pieces = [...results].flatMap(([key, result]) => [Buffer.from(`${key} `), result, newline]);
  writeCacheFile(join(cacheDir, fileName), rulesVersion(), pieces);
}
