import { git, tryGit } from "./github.mjs";

/** A deleted guard breaks the lines near it, though they have not changed. */
export const nearby = 3;

/** Tells which code a pull request brought in, from git alone, so that every rerun gets the same answer. */
export function changesBetween(fork, head) {
  const origins = originsOf(fork, head);
  const linesOf = once((file) => (tryGit("show", `${head}:${file}`) ?? "").split(/\r?\n/));
  const hunksOf = once((file) => {
    if (!origins.has(file)) return [];
    if (!origins.get(file)) return [{ start: 1, added: Infinity, removed: "" }];
    return diff(`${fork}:${origins.get(file)}`, `${head}:${file}`);
  });

  function touches({ file, startLine, endLine }) {
    const hunks = hunksOf(file);
    const text = `\n${linesOf(file)
      .slice(startLine - 1, endLine)
      .join("\n")}\n`;
    const onlyMoved = hunks.some(({ removed }) => removed.includes(text));
    return hunks.some(({ start, added }) =>
      added === 0
        ? !onlyMoved && start >= startLine - nearby && start < endLine + nearby
        : !onlyMoved && start <= endLine && startLine < start + added,
    );
  }

  function introduces(finding) {
    const { file, line } = finding.promise ?? {};
    const promise = file && line ? [{ file, startLine: line, endLine: line }] : [];
    return [finding, ...(finding.alsoAt ?? []), ...promise].some(touches);
  }

  return { linesOf, introduces };
}

/** Each changed file's name before the change; `null` for a new one. */
function originsOf(fork, head) {
  const fields = git("diff-tree", "-r", "-z", "--name-status", "--find-renames", fork, head).split("\0");
  const origins = new Map();
  for (let at = 0; at + 1 < fields.length; at += fields[at].startsWith("R") ? 3 : 2) {
    const [status, before, after] = fields.slice(at, at + 3);
    if (status !== "D") origins.set(status.startsWith("R") ? after : before, status === "A" ? null : before);
  }
  return origins;
}

/** With `--text`, so that no .gitattributes can hide a change. A hunk that adds nothing starts at the line above it. */
function diff(before, after) {
  const patch = git(
    "diff",
    "-U0",
    "--text",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--ignore-space-at-eol",
    before,
    after,
  );
  return patch
    .split("\n@@ ")
    .slice(1)
    .map((hunk) => {
      const [header, ...lines] = hunk.split(/\r?\n/);
      const [, start, added = 1] = /\+(\d+)(?:,(\d+))?/.exec(header);
      const removed = lines.flatMap((line) => (line.startsWith("-") ? line.slice(1) : []));
      return { start: Number(start), added: Number(added), removed: `\n${removed.join("\n")}\n` };
    });
}

function once(compute) {
  const values = new Map();
  return (key) => values.get(key) ?? values.set(key, compute(key)).get(key);
}
