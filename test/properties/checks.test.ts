import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { examine } from "../../src/checks/rules/examine.js";
import { pack, unpackOwn, unpackShared } from "../../src/checks/rules/packed.js";
import { detectChecks, runChecks } from "../../src/checks/toolchains/index.js";
import type { Snapshot } from "../../src/repo/types.js";
import { makeFolder, projectRoot } from "../support/folders.js";
import { damaged, holds } from "../support/properties.js";
import { snapshotOf } from "../support/snapshot.js";

test("a rule's hits lie in the file, however its cases are damaged, and survive the cache", () => {
  const builtin = join(projectRoot, "src/checks/rules/builtin");
  const samples = readdirSync(builtin).flatMap((name) => [
    ...readFileSync(join(builtin, name), "utf8").matchAll(/"(\w+\.(?:js|ts|py|go))":\s*("(?:\\.|[^"\\])*")/g),
  ]);
  const sources = fc.oneof(...samples.map(([, path, text]) => fc.tuple(fc.constant(path), damaged(JSON.parse(text)))));
  const dir = makeFolder();
  return holds(
    fc.asyncProperty(sources, async ([path, text]) => {
      fc.pre(!text.includes("\0"));
      writeFileSync(join(dir, path), text);
      const examined = await examine({ dir, path });
      expect(examined.hits.filter(({ at }) => !(0 <= at.start && at.start <= at.end && at.end <= text.length))).toEqual(
        [],
      );
      expect(unpackOwn(pack(examined)).hits).toEqual(examined.hits);
      expect(unpackShared(pack(examined))?.definitions).toEqual(examined.facts?.definitions);
    }),
  );
});

const json = JSON.stringify;

/** What each tool prints about line 2 of a file. */
const outputs: Record<string, string> = {
  tsc: "a.ts(2,7): error TS2322: Type 'A' is not assignable.\n  Its kind differs.\n",
  eslint: `[plugin] is out of date\n${json([{ filePath: "/repo/a.ts", messages: [{ ruleId: "a", line: 2, message: "Odd." }] }])}`,
  biome: "::error title=lint/a,file=a%2Cb.ts,line=2,endLine=2,col=1::Odd: 100%25.\n",
  oxlint: "::warning file=a.ts,line=2,col=1,title=eslint(a)::a.ts:2:1: Odd.\n",
  python: "./a.py:2: invalid syntax\n",
  ruff: json([{ filename: "/repo/a.py", code: "F821", message: "Odd.", location: { row: 2 } }]),
  mypy: 'a.py:2: error: Name "a" is not defined  [name-defined]\r\n',
  pyright: json({
    generalDiagnostics: [{ file: "/repo/a.py", severity: "error", message: "Odd.", range: { start: { line: 1 } } }],
  }),
  "go build": "# m\n./a.go:2:5: undefined: a\n\thave ()\n",
  "go vet": "vet: ./a.go:2:5: undefined: a\n",
  "cargo check": json({
    reason: "compiler-message",
    message: {
      level: "error",
      message: "Odd",
      code: { code: "E0308" },
      spans: [{ file_name: "a.rs", line_start: 2, is_primary: true, label: null }],
      children: [],
    },
  }),
  maven: "[ERROR] /repo/A.java:[2,11] cannot find symbol\n  symbol: variable a\n",
  gradle: "/repo/g/A.java:2: error: cannot find symbol\n  a;\n  ^\n  symbol: variable a\nFAILURE: Build failed",
  "dotnet build": "/repo/a.cs(2,5): error CS0029: Cannot convert [/repo/a.csproj]\n",
  php: "Parse error: syntax error, unexpected end in ./a.php on line 2\n",
  ruby: "./a.rb:2: syntax error\n",
  rubocop: json({
    files: [{ path: "a.rb", offenses: [{ cop_name: "Lint/A", message: "Odd.", location: { line: 2 } }] }],
  }),
  own: "a.ts:2:1: Odd.\n",
};

const paths =
  `tsconfig.json eslint.config.js biome.json .oxlintrc.json a.ts a,b.ts mypy.ini pyrightconfig.json a.py go.mod a.go Cargo.toml
  a.rs pom.xml A.java g/build.gradle g/A.java a.csproj a.cs a.php .rubocop.yml a.rb`.split(/\s+/);

let snapshot: Snapshot;
beforeAll(async () => {
  snapshot = await snapshotOf(Object.fromEntries(paths.map((path) => [path, "one\ntwo\nthree\n"])));
});

async function runPrinting(tool: string, output: string) {
  const workspace = {
    root: "/repo",
    scratch: "/scratch",
    run: async ({ argv }) => ({
      kind: "exited",
      code: 0,
      stdout: argv.includes("--version") ? "9.0" : output,
      stderr: "",
    }),
    which: async () => "/repo/tool",
    read: async (path) => (paths.includes(path) ? readFileSync(join(snapshot.dir, path)) : undefined),
    write: async () => {},
    reset: async () => {},
  };
  const checks = detectChecks(snapshot, [{ name: "own", command: "own" }]).filter((check) => check.tool === tool);
  return (await runChecks(checks, snapshot, workspace))[0];
}

test.each(Object.entries(outputs))(
  "what %s prints is read, and when damaged names only lines that exist",
  async (tool, output) => {
    expect(await runPrinting(tool, output)).toMatchObject({ outcome: "found", diagnostics: [{ line: 2 }] });
    await holds(
      fc.asyncProperty(damaged(output), async (printed) => {
        const { outcome, diagnostics } = await runPrinting(tool, printed);
        expect(diagnostics.filter(({ file, line }) => !paths.includes(file) || ![1, 2, 3].includes(line))).toEqual([]);
        if (outcome !== "unavailable") expect(diagnostics.length > 0).toBe(outcome === "found");
      }),
      50,
    );
  },
);
