// Builds the benchmark corpus: five npm packages and Python's standard library. `node bench/corpus.mjs [dir]`
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** Downloads are kept here between runs. */
export const benchDir = process.env.REDHANDED_BENCH_DIR ?? join(tmpdir(), "redhanded-bench");

const packages = {
  "effect@4.2.1": "src",
  "eslint@10.17.0": "lib",
  "rxjs@7.8.2": "src",
  "three@0.188.0": "src",
  "webpack@5.114.2": "lib",
};
const largestFile = 1000 * 1024;

export function run(program, args, options) {
  return execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], ...options }).trim();
}

/** Makes `dir` unless it is there. It appears only once `fill` has finished. */
export function makeOnce(dir, fill) {
  if (existsSync(dir)) return dir;
  mkdirSync(dirname(dir), { recursive: true });
  const draft = mkdtempSync(`${dir}.draft-`);
  fill(draft);
  renameSync(draft, dir);
  return dir;
}

export const folderFor = (spec) => spec.replace(/[^\w.-]/g, "_");

/** The folder that holds the files of a published package, without its dependencies. */
export function unpacked(spec) {
  return makeOnce(join(benchDir, "packages", folderFor(spec)), (cwd) => {
    const tarball = run("npm", ["pack", "--silent", spec], { cwd });
    run("tar", ["xzf", tarball, "--strip-components=1"], { cwd });
    rmSync(join(cwd, tarball));
  });
}

/** The `node_modules` in which a package is installed. */
export function installed(spec) {
  const install = (prefix) => run("npm", ["install", "--prefix", prefix, "--ignore-scripts", "--silent", spec]);
  return join(makeOnce(join(benchDir, "tools", folderFor(spec)), install), "node_modules");
}

export function buildCorpus(dir = join(benchDir, "corpus")) {
  return makeOnce(dir, (draft) => {
    for (const [spec, folder] of Object.entries(packages)) {
      const keep = (path) => /\.[jt]s$/.test(path) && statSync(path).size <= largestFile;
      copyFiles(join(unpacked(spec), folder), join(draft, spec.split("@")[0], folder), keep);
    }
    const library = run("python3", ["-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"]);
    const skipped = ["test", "tests", "idle_test", "site-packages"];
    copyFiles(library, join(draft, "cpython"), (path) => path.endsWith(".py"), skipped);
  });
}

function copyFiles(from, to, keep, skippedFolders = []) {
  const filter = (path) => (statSync(path).isDirectory() ? !skippedFolders.includes(basename(path)) : keep(path));
  cpSync(from, to, { recursive: true, filter });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const dir = buildCorpus(process.argv[2]);
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  console.log(`${files.length} files in ${dir}`);
}
