// Repositories as they really are, from the command line. test/repo/ covers the snapshot's own side of each.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { cli, hunted, scriptedAgent } from "../support/cli.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { ageBug, audit, cart, filesWith, findsData, report } from "./support.js";

test("odd names and encodings give the same findings at the same lines", async () => {
  const text =
    "// 检查年龄是否达到成年人的标准，这是一个很长的注释。\nexport function isAdult(age) {\n  return age > 18;\n}\n";
  const files = {
    "-dash.js": text,
    "a 'quoted' \"name\".js": text.replaceAll("\n", "\r\n"),
    "bom.js": `\uFEFF${text}`,
    "gbk.js": iconv.encode(text, "gbk"),
    "имя.js": iconv.encode(text, "utf16le", { addBOM: true }),
  };
  const agent = scriptedAgent(
    { hunter: findsData },
    Object.keys(files).map((file) => hunted(file, 1, "return age > 18;")),
  );
  const { json } = await audit(makeFolder(files), agent);
  expect(json.findings.map(({ file, startLine }) => [file, startLine]).sort()).toEqual(
    Object.keys(files).map((file) => [file, 3]),
  );
});

test("-b reads the branch's content from a subfolder, and its name stays text", async () => {
  const root = makeRepository({ ...cart, "src/age.js": "export const isAdult = (age) => age >= 18;\n" });
  git(root, "checkout", "-qb", "$(touch-pwned)");
  writeFiles(root, cart);
  commitAll(root);
  git(root, "checkout", "-q", "main");
  const { json } = await audit(
    join(root, "src"),
    scriptedAgent({ hunter: findsData }, [ageBug]),
    "-b",
    "$(touch-pwned)",
  );
  expect([filesWith(json, "reviewed"), json.findings.length]).toEqual([["src/age.js"], 1]);
  expect(git(root, "status", "--porcelain")).toBe("?? BUG_REPORT.md");
});

test("2,000 files in one folder are batched by size, each exactly once", async () => {
  const files = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`all/f${n}.lua`, `return "${n}"\n`]));
  const root = makeRepository(files);
  const { json } = await cli(root, ["audit", "--dry-run", "--depth", "quick"]);
  expect(json.plan).toHaveLength(40);
  expect(json.plan.flatMap((job) => job.files).sort()).toEqual(Object.keys(files).sort());
});

test("a file that is saved during a run changes no finding, and the report says so", async () => {
  const root = makeRepository(cart);
  const hunter = () => {
    fs.writeFileSync(data.path, "// Rewritten.\n");
    return { findings: [data.bug] };
  };
  const { json } = await audit(root, scriptedAgent({ hunter }, { path: join(root, "src/age.js"), bug: ageBug }));
  expect(json.findings).toMatchObject([{ quote: ageBug.quote, status: "confirmed" }]);
  expect(report(root)).toContain("During the run, 1 file changed (src/age.js)");
});

test("state that was cut short costs only itself", async () => {
  const root = makeRepository(cart);
  const agent = scriptedAgent({ hunter: findsData }, [ageBug]);
  const first = await audit(root, agent);
  for (const name of ["findings.jsonl", "history.json", "runs.json", "state.json"]) {
    const path = join(root, ".bugaudit", name);
    writeFileSync(path, readFileSync(path).subarray(0, 9));
  }
  const { json, stderr } = await audit(root, agent);
  expect([json.usage.jobs, json.findings]).toEqual([0, first.json.findings]);
  expect(stderr).toContain("Line 1 of");
});

test("state from a newer redhanded is refused, not overwritten", async () => {
  const root = makeRepository(cart);
  writeFiles(root, { ".bugaudit/state.json": '{"version":99}' });
  expect(await cli(root, ["audit"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("newer redhanded") });
});
