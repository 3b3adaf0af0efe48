// Makes a fresh clone ready for `npm start` and `npm test`. Prints to stderr only, so `--json` stays clean.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const cwd = fileURLToPath(new URL("..", import.meta.url));
const modified = (path) => statSync(`${cwd}/${path}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  node(process.env.npm_execpath, "ci", "--include=dev", "--ignore-scripts");
}
node("scripts/build.mjs");
