import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cli, hunted } from "../support/cli.js";

export const cart = {
  "README.md": "# Cart\n\n`isAdult` is true from the age of 18.\n",
  "package.json": '{ "type": "module" }\n',
  "src/age.js": "export function isAdult(age) {\n  return age > 18;\n}\n",
  "src/sum.js": "export function sum(a, b) {\n  return a - b;\n}\n",
};
export const ageBug = hunted("src/age.js", 2, "return age > 18;", { title: "Eighteen is not adult" });
export const sumBug = hunted("src/sum.js", 2, "return a - b;", { title: "Sum subtracts", category: "formula" });

/** A hunter that reports those of `data` which are in its job's files and still in the code. */
export const findsData = (job) => ({
  findings: data.filter(({ file, quote }) => job.files.includes(file) && job.prompt.includes(quote)),
});
declare const data: { file: string; quote: string }[];

/** `count` unrelated source files, so large that each is a job of its own. */
export function bulkyFiles(count: number) {
  const filler = (n: number) =>
    Array.from({ length: 900 }, (_, line) => `// Line ${line} of module ${n}, which only takes up room in a job.`);
  const file = (n: number) => [`export const name${n} = "module ${n}";`, ...filler(n), ""].join("\n");
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`src/m${n}.js`, file(n)]));
}

export function audit(root: string, agent: { flags: string[] }, ...args: string[]) {
  return cli(root, ["audit", "--no-prove", ...agent.flags, ...args]);
}

export const report = (root: string) => readFileSync(join(root, "BUG_REPORT.md"), "utf8");
export const filesWith = (result, outcome: string) =>
  result.files.filter((file) => file.outcome === outcome).map(({ file }) => file);
export const statuses = (result) => Object.fromEntries(result.findings.map(({ title, status }) => [title, status]));
