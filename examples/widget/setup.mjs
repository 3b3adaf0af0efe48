// Makes a git repository of project/, with goldens baked on this machine and the faults planted.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { faults } from "./faults.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { faults: { type: "string", default: Object.keys(faults).join() }, modules: { type: "string" } },
});
const [target] = positionals;
const chosen = values.faults.split(",").filter(Boolean);
if (!target || (existsSync(target) && readdirSync(target).length > 0) || chosen.some((name) => !faults[name])) {
  console.error(`Usage: node setup.mjs <new folder> [--faults ${Object.keys(faults)}] [--modules <node_modules>]`);
  process.exit(2);
}
const env = { ...process.env, PORT: await freePort() };
const run = (program, ...args) => execFileSync(program, args, { cwd: target, env, stdio: "inherit" });

cpSync(fileURLToPath(new URL("project", import.meta.url)), target, { recursive: true });
writeFileSync(join(target, ".gitignore"), "node_modules\ntest-results\n");
if (values.modules) symlinkSync(resolve(values.modules), join(target, "node_modules"));
else run("npm", "install");
run("npm", "run", "bake");

for (const [file, text, replacement] of chosen.flatMap((name) => faults[name])) {
  const content = readFileSync(join(target, file), "utf8");
  if (!content.includes(text)) throw new Error(`${file} no longer holds ${text}`);
  writeFileSync(join(target, file), content.replace(text, replacement));
}
run("git", "init", "--quiet", "--initial-branch=main");
run("git", "add", "--all");
run("git", "-c", "user.name=Example", "-c", "user.email=example@example.com", "commit", "--quiet", "-m", "Add the rating widget");

function freePort() {
  return new Promise((found) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => found(String(port)));
    });
  });
}
