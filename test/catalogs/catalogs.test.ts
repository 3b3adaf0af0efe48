import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadCatalogs } from "../../src/audit/catalogs.js";
import { UsageError } from "../../src/contract/errors.js";
import { makeFolder, projectRoot } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";

async function load(path: string, text: string, extraPaths: string[] = []) {
  const snapshot = await snapshotOf({ [path]: text });
  const catalogs = loadCatalogs(snapshot, extraPaths);
  return { chosen: catalogs.forFiles(snapshot.files), sinks: catalogs.sinksIn(snapshot.files[0], text) };
}

test.each(readdirSync(join(projectRoot, "catalogs")))(
  "%s is short, and its patterns have no unbounded repeat",
  (name) => {
    const [, header, body] = readFileSync(join(projectRoot, "catalogs", name), "utf8").split(/^---\n/m);
    expect(body.trimStart()).toMatch(/^(- .{20,200}\n){15,25}$/);
    for (const { pattern } of parse(header).sinks ?? []) {
      expect(pattern.replace(/\\./g, "x").replace(/\[[^\]]+\]/g, "x")).not.toMatch(/[*+]|,\}/);
    }
  },
);

test.each([
  ["a.js", "f();", ["javascript"]],
  ["a.tsx", 'import { useState } from "react";', ["javascript", "react", "typescript"]],
  ["a.py", 'run("SELECT a FROM b")', ["python", "sql"]],
  ["a.go", "package a", ["go"]],
  ["a.rs", "fn a() {}", ["rust"]],
  ["A.java", "class A {}", ["jvm"]],
  ["A.kt", "class A", ["jvm"]],
  ["A.swift", "class A {}", ["swift"]],
  ["a.cpp", "int a;", ["c"]],
  ["a.sql", "select 1;", ["sql"]],
  ["a.rb", "a = 1", []],
])("%s chooses its catalogs", async (path, text, ids) => {
  const { chosen } = await load(path, `${text}\n`);
  expect(chosen.map(({ id }) => id)).toEqual(["architectural", "general", ...ids].sort());
});

test("prose chooses nothing", async () => {
  expect(await load("README.md", "SELECT a FROM b; eval(x)\n")).toEqual({ chosen: [], sinks: [] });
});

// Each line is `sink: code`, or `-: code` for a line to spare.
test.each(
  Object.entries({
    "a.js": `exec: execSync(command);
      exec: require("child_process").exec(command);
      -: pattern.exec(text);
      -: // eval(text);
      eval: /* why */ new Function(text);
      -: page.$eval(text);
      sql: db.query(text);
      file-write: await fs.writeFile(path, text);
      file-delete: fs.rmSync(path);
      -: confirm(text);
      redirect: res.redirect(next);
      -: res.redirect("/");
      request: await fetch(url);
      raw-html: node.innerHTML = text;
      -: if (node.innerHTML === text) f();`,
    "a.py": `exec: subprocess.run(command, shell=True)
      eval: eval(text)
      -: ast.literal_eval(text); model.eval()
      -: def eval(self): pass
      deserialise: yaml.load(text)
      -: yaml.load(text, Loader=yaml.SafeLoader)
      file-write: open(path, "wb")
      -: open(path, "rb")
      sql: text = f"DELETE FROM users WHERE id = {id}"`,
    "a.go": `exec: exec.Command(name)
      sql: db.QueryContext(ctx, text)
      -: r.URL.Query()
      raw-html: template.HTML(text)`,
    "a.rs": `file-delete: fs::remove_dir_all(path)?;
      memory: mem::transmute::<A, B>(a)
      -: Command::new("my-cli").about("x")`,
    "A.java": `deserialise: new ObjectInputStream(in);
      redirect: return "redirect:" + next;
      -: return "redirect:/home";`,
    "A.swift": `raw-html: view.loadHTMLString(text, baseURL: nil)`,
    "a.c": `memory: *out = sprintf(a, b);
      -: snprintf(a, n, b); fgets(a, n, f);
      exec: system(command);`,
    "a.php": `exec: shell_exec($command);
      sql: $pdo->exec($text);
      deserialise: unserialize($text);
      raw-html: echo $_GET["name"];
      -: Process.Start(name);`,
    "a.rb": `sql: User.where("name = #{name}")
      -: User.where("name = ?", name)
      deserialise: Marshal.load(text)
      -: YAML.safe_load(text)
      raw-html: name.html_safe`,
    "A.cs": `exec: Process.Start(name);
      sql: new SqlCommand(text);
      redirect: return Redirect(next);
      -: return LocalRedirect(next);`,
  }),
)("finds the sinks of %s", async (path, table) => {
  const rows = table.split("\n").map((row) => /(\S+): (.*)/.exec(row));
  const { sinks } = await load(path, rows.map((row) => row[2]).join("\r\n"));
  expect(sinks).toEqual(rows.map(([, name], index) => ({ line: index + 1, name })).filter(({ name }) => name !== "-"));
});

const catalog = (header: string) => `---\n${header}\n---\n- Money is in cents.\n`;
const valid = "id: shop\nversion: 1.10\nlanguages: [Python]";

test("a user's catalogs are added, and replace a built-in one by id", async () => {
  const folder = makeFolder({
    "README.md": "Ours.",
    "shop.md": `\uFEFF${catalog(`${valid}\nsinks: [{ name: charge, pattern: 'charge\\(' }]`).replaceAll("\n", "\r\n")}`,
    "python.md": catalog("id: python\nversion: 2\nlanguages: [python]"),
  });
  const { chosen, sinks } = await load("a.py", "eval(a)\ncharge(b)\n", [folder, join(folder, "shop.md")]);
  expect(chosen.slice(2)).toEqual([
    { id: "python", version: "2", text: "- Money is in cents." },
    { id: "shop", version: "1.10", text: "- Money is in cents." },
  ]);
  expect(sinks).toEqual([{ line: 2, name: "charge" }]);
});

test.each([
  [{}, "holds no catalog"],
  [{ "a.md": "- No header." }, "must open with YAML"],
  [{ "a.md": catalog("id: [") }, "is not valid"],
  [{ "a.md": catalog("id: a\nlanguages: [go]") }, "at version"],
  [{ "a.md": catalog("id: a\nversion: 1") }, "No file would choose it"],
  [{ "a.md": catalog(`${valid}\nsink: []`) }, 'Unrecognized key: "sink"'],
  [{ "a.md": catalog(`${valid}\nsinks: [{ name: a, pattern: '(' }]`) }, "Unterminated group"],
  [{ "a.md": `---\n${valid}\n---\n` }, "no entries"],
  [{ "a.md": catalog(valid).padEnd(32_001) }, "over 32000 bytes"],
  [{ "a.md": catalog(valid), "b.md": catalog(valid) }, 'both have the id "shop"'],
  [{ "a.md": catalog(`${valid}\nsinks: [{ name: slow, pattern: '(a+)+b' }]`) }, '"slow" of the catalog'],
])("refuses a bad catalog (%#)", async (files, message) => {
  const error = await load("a.py", `${"a".repeat(60)}\n`, [makeFolder(files)]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(message);
});

test("names a path that is not there", async () => {
  const path = join(makeFolder(), "none.md");
  await expect(load("a.py", "a\n", [path])).rejects.toThrow(`Cannot read the catalog ${path} (ENOENT).`);
});
