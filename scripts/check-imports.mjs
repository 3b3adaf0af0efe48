// Fails when a file in src/ imports from a part above its own. docs/architecture.md explains the order.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize, sep } from "node:path";
import { parseSync } from "oxc-parser";

const topToBottom = [
  "cli",
  "mcp",
  "index",
  "workflows",
  "fleet",
  "farm",
  "agentsmd",
  "integrations",
  "install",
  "fix",
  "audit",
  "report",
  "jobs",
  "agents",
  "checks",
  "graph",
  "findings",
  "environment",
  "runners",
  "sandbox",
  "github",
  "repo",
  "contract",
];

const source = process.argv[2] ?? "src";
const partOf = (path) => path.split(sep)[0].replace(/\.[jt]s$/, "");

function specifiersIn(file) {
  const text = readFileSync(join(source, file), "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  return [
    ...staticImports.map((entry) => entry.moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap((entry) => entry.moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest }) => text.slice(moduleRequest.start + 1, moduleRequest.end - 1)),
  ];
}

function faultsIn(file) {
  const level = topToBottom.indexOf(partOf(file));
  if (level < 0) return [`${file} is in no known part: add "${partOf(file)}" to scripts/check-imports.mjs`];
  return specifiersIn(file)
    .filter((specifier) => specifier.startsWith("."))
    .filter((specifier) => topToBottom.indexOf(partOf(normalize(join(dirname(file), specifier)))) < level)
    .map((specifier) => `${file} imports ${specifier}, which is above it`);
}

const files = readdirSync(source, { recursive: true }).filter((file) => /(?<!\.test)\.ts$/.test(file));
const faults = files.flatMap(faultsIn);
console.log(faults.length > 0 ? faults.join("\n") : `Imports point down in all ${files.length} files.`);
process.exit(faults.length > 0 ? 1 : 0);
