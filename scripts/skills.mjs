// Writes skills/ from the templates in scripts/skills/, which include the engine's own prompts.
// With --check it writes nothing, and fails if a committed file differs.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");

/** A line `{{> path}}` is that file. `{{> path 3}}` also moves its headings, so that the first has three hashes. */
function render(path) {
  return read(path).replace(/^\{\{> (\S+)(?: (\d))?\}\}$/gm, (_, part, level) => {
    const text = withoutPadding(render(part).trim());
    return level ? atLevel(text, Number(level)) : text;
  });
}

function atLevel(text, level) {
  const shift = level - text.match(/^#+/)[0].length;
  return text.replace(/^#+(?= )/gm, (hashes) => "#".repeat(hashes.length + shift));
}

/** Aligned table columns only cost a model tokens. */
function withoutPadding(text) {
  return text.replace(/^\|.*/gm, (row) => row.replace(/ {2,}/g, " ").replace(/-{4,}/g, "---"));
}

const stale = readdirSync(join(root, "scripts/skills"), { recursive: true })
  .filter((path) => path.endsWith(".md") && dirname(path) !== "parts")
  .map((path) => ({ path: join("skills", path), text: render(join("scripts/skills", path)) }))
  .filter(({ path, text }) => !existsSync(join(root, path)) || read(path) !== text);

if (process.argv.includes("--check")) {
  for (const { path } of stale) console.error(`${path} differs from its sources. Run \`npm run skills\`.`);
  process.exit(stale.length > 0 ? 1 : 0);
}
for (const { path, text } of stale) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
  console.log(`Wrote ${path}`);
}
