// Compiles src/ to dist/, and copies beside it what the code reads at run time: prompts, queries, grammars.
import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { grammarFiles } from "./grammars.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

function copyIfNewer(from, to) {
  if (existsSync(to) && statSync(to).mtimeMs >= statSync(from).mtimeMs) return;
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to);
}

const compiler = join(root, "node_modules/typescript/bin/tsc");
const { status } = spawnSync(process.execPath, [compiler, "--project", root], { stdio: ["ignore", 2, 2] });

for (const path of readdirSync(join(root, "src"), { recursive: true })) {
  const source = join(root, "src", path);
  if (!path.endsWith(".ts") && statSync(source).isFile()) copyIfNewer(source, join(root, "dist", path));
}
for (const [name, path] of Object.entries(grammarFiles)) {
  copyIfNewer(join(root, "node_modules", path), join(root, "dist/grammars", name));
}
const bin = join(root, "dist/cli/main.js");
if (existsSync(bin)) chmodSync(bin, 0o755);
process.exit(status ?? 1);
