import { expect, test } from "vitest";
import { Lab } from "../../src/audit/lab.js";
import { admitEdits } from "../../src/audit/proof/admission.js";
import { docsOnlyDiff } from "../../src/audit/proof/docs-only.js";
import { missIsConclusive } from "../../src/audit/proof/reach.js";
import { Source } from "../../src/audit/source.js";
import { unsandboxed } from "../../src/sandbox/index.js";
import { makeFolder } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";

const change = (file: string) => [{ file, find: "OLD", replace: "NEW" }];

test.each([
  ["jest.config.base.js", "OLD", "refused"],
  ["vitest.unit.config.ts", "OLD", "refused"],
  ["api/vendor/a.php", "OLD", "refused"],
  ["env/lib/a.py", "OLD", "refused"],
  ["src/vendor/a.js", "OLD", "admitted"],
  ["src/env/a.js", "OLD", "admitted"],
  ["a.rs", "#[cfg(test)]\n#[allow(unused)]\npub(crate) mod t {\n    OLD\n}\n", "refused"],
  ["a.rs", "mod a {\n    #[cfg(all(test, unix))]\n    mod t {\n        OLD\n    }\n}\n", "refused"],
  ["a.rs", "#[cfg(test)]\n/* Units. */ mod t {\n    OLD\n}\n", "refused"],
  ["a.rs", "#[cfg(test)]\nuse a::b;\nmod c {\n    OLD\n}\n", "admitted"],
])("an edit to %s, case %#", async (file, text, kind) => {
  const files = { [file]: text, "api/composer.json": "{}", "env/pyvenv.cfg": "home = /usr" };
  const workspace = { read: async (path) => (path in files ? Buffer.from(files[path]) : undefined) };
  expect((await admitEdits(workspace, change(file))).kind).toBe(kind);
});

test.each([
  ["a.js", "const a = b / c; // OLD\n", true],
  ["a.js", "/** It's OLD. */\nf(/'/);\n", true],
  ["a.js", "const slash = /[/*]/;\nOLD();\n/* Done. */\n", false],
  ["a.jsx", "<a>https://example.com/OLD</a>;\n", false],
  ["a.py", 'def f():\n    """OLD."""\n    return 1\n', true],
  ["a.py", 'run(\n    """\n    SELECT OLD\n    """\n)\n', false],
  ["a.rs", "fn f<'a>() {} // OLD\n", true],
  ["a.go", "//go:build OLD\n\npackage a\n", false],
  ["a.sh", "#!/bin/OLD\ntrue\n", false],
  ["a.sql", "select 1; -- OLD\n", true],
  ["Dockerfile", "ADD https://example.com/OLD /\n", false],
  ["Dockerfile", "# OLD\nFROM a\n", true],
  ["a.ini", "url = https://example.com/OLD\n", false],
  ["requirements-dev.txt", "OLD==1\n", false],
  ["VERSION", "OLD\n", false],
  ["README.txt", "OLD\n", true],
  ["docs/guide.txt", "OLD\n", true],
])("an edit to %s holding %j is docs only: %s", async (file, text, expected) => {
  const source = new Source(await snapshotOf({ [file]: text }));
  expect((await docsOnlyDiff(source, change(file))) !== undefined).toBe(expected);
});

test("white space in a string is code, and a docs diff keeps its file's line endings", async () => {
  const source = new Source(await snapshotOf({ "a.js": "f(`a\n\nb`);\n", "a.md": "OLD\r\n" }));
  expect(await docsOnlyDiff(source, [{ file: "a.js", find: "\n\n", replace: "\n" }])).toBeUndefined();
  expect(await docsOnlyDiff(source, change("a.md"))).toContain("-OLD\r\n+NEW\r\n");
});

test.each([
  ["evaluate(/a/.exec(text))", ["a.js"], true],
  ["eval(text)", ["a.js"], false],
  ['import "node:child_process"', ["a.js", "b.js"], false],
  ['import "node:child_process"', ["b.js"], true],
])("coverage can speak for the test %j with a patch to %j: %s", (source, files, expected) => {
  const patched = new Map(files.map((file) => [file, Buffer.alloc(0)]));
  expect(missIsConclusive({ source }, { loaded: true }, { file: "a.js" }, patched)).toBe(expected);
});

test("a copy that cannot be reset is replaced", async () => {
  const dir = makeFolder({ "a.js": "clean" });
  const lab = new Lab(unsandboxed, { dir, origin: dir });
  await lab.use(async (workspace) => {
    await workspace.write("a.js", "dirty");
    workspace.reset = () => Promise.reject(new Error("stuck"));
  });
  expect(String(await lab.use((workspace) => workspace.read("a.js")))).toBe("clean");
  await lab.close();
});
