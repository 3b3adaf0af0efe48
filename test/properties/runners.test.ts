import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needsOf, pinsIn } from "../../src/environment/installers/python-needs.js";
import { readIni, withoutCredentials } from "../../src/environment/settings/values.js";
import { readLibtest } from "../../src/runners/cargo.js";
import { readEvents, readProfile } from "../../src/runners/go.js";
import { readJestReport } from "../../src/runners/jest-report.js";
import { readSurefire } from "../../src/runners/junit.js";
import { fullNamePattern } from "../../src/runners/names.js";
import { readRecords } from "../../src/runners/reporter.js";
import { type Report, runAndRead } from "../../src/runners/results.js";
import { readTap } from "../../src/runners/script.js";
import { stepsOf } from "../../src/runners/test-script.js";
import { readDiagnostics } from "../../src/runners/tsc.js";
import type { Execution, Workspace } from "../../src/sandbox/types.js";
import { strip } from "../../src/sandbox/typescript/strip.mjs";
import { damaged, holds } from "../support/properties.js";

interface Result {
  name: string;
  outcome: "passed" | "failed" | "skipped";
  /** What the test printed. */
  noise: string;
}

const noise = fc.constantFrom(
  "",
  "ok 1 - t0",
  "test t0 ... ok",
  '<?xml version="1.0"?><a/>',
  "  Running it (now)",
  '"end"',
);
const results = fc
  .array(fc.record({ outcome: fc.constantFrom("passed", "failed", "skipped"), noise }), { minLength: 1, maxLength: 5 })
  .map((all): Result[] => all.map((result, index) => ({ ...result, name: `t${index}` })));
const exited = (stdout: string, code: number): Execution => ({
  kind: "exited",
  code,
  stdout,
  stderr: "",
  truncated: false,
});
const failures = (all: Result[]) => all.filter(({ outcome }) => outcome === "failed");
const jsonLines = (lines: unknown[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** How each runner writes results, and our reader of that. */
const formats: Record<
  string,
  { write(all: Result[]): string; read(text: string, code: number): Report | Promise<Report> }
> = {
  "our reporters": {
    write: (all) =>
      jsonLines([
        ...all.map(({ name, outcome, noise }) => ({ file: "a", names: [name], outcome, message: noise })),
        "end",
      ]),
    read: readRecords,
  },
  jest: {
    write(all) {
      const assertionResults = all.map(({ name, outcome, noise }) => ({
        ...{ ancestorTitles: [], title: name, failureMessages: [noise] },
        status: outcome === "skipped" ? "pending" : outcome,
      }));
      return JSON.stringify({
        testResults: [{ name: "a", status: failures(all)[0]?.outcome ?? "passed", assertionResults }],
      });
    },
    read: readJestReport,
  },
  go: {
    write: (all) =>
      jsonLines([
        ...all.flatMap(({ name: Test, outcome, noise }) =>
          [{ Action: "run" }, { Action: "output", Output: `${noise}\n` }, { Action: outcome.slice(0, 4) }].map(
            (event) => ({ ...event, Package: "m", Test }),
          ),
        ),
        { Action: failures(all).length > 0 ? "fail" : "pass", Package: "m" },
      ]),
    read: (text, code) => readEvents(exited(text, code), "m"),
  },
  cargo: {
    write(all) {
      const failed = failures(all);
      const words = { passed: "ok", failed: "FAILED", skipped: "ignored" };
      const details = [
        ...["failures:", ...failed.map(({ name, noise }) => `\n---- ${name} stdout ----\n${noise}\n`)],
        ...["failures:", ...failed.map(({ name }) => `    ${name}`)],
      ];
      return [
        `     Running tests/a.rs (target/debug/deps/a-1)\n\nrunning ${all.length} tests`,
        ...all.map(({ name, outcome }) => `test ${name} ... ${words[outcome]}`),
        ...(failed.length > 0 ? details : []),
        `\ntest result: ${failed.length > 0 ? "FAILED" : "ok"}. 0 passed; ${failed.length} failed\n`,
      ].join("\n");
    },
    read: (text, code) => readLibtest(text, code === 0),
  },
  surefire: {
    write(all) {
      const inner = { passed: "", failed: '<failure message="no">no</failure>', skipped: "<skipped/>" };
      const cases = all.map(
        ({ name, outcome, noise }) =>
          `<testcase name="${name}" classname="A">${inner[outcome]}<system-out><![CDATA[${noise}]]></system-out></testcase>`,
      );
      return `<?xml version="1.0"?>\n<testsuite name="A">${cases.join("\n")}</testsuite>\0`;
    },
    read: readSurefire,
  },
};

function named(tests: Report["tests"]) {
  return tests.filter(({ names }) => names.length > 0).map(({ names, outcome }) => `${names.at(-1)} ${outcome}`);
}
const truthOf = (all: Result[]) => all.map(({ name, outcome }) => `${name} ${outcome}`);

describe.each(Object.entries(formats))("the report of %s", (_name, { write, read }) => {
  test("is read as it was written, whatever the tests print", () =>
    holds(
      fc.asyncProperty(results, async (all) => {
        const { tests, complete } = await read(write(all), Math.min(failures(all).length, 1));
        expect([named(tests), tests.length, complete]).toEqual([truthOf(all), all.length, true]);
      }),
    ));

  test("gives no test a wrong result when it is cut, and is not taken for whole", () =>
    holds(
      fc.asyncProperty(results, fc.noBias(fc.nat()), async (all, at) => {
        const text = write(all);
        const report = await read(text.slice(0, at % text.length), 137);
        expect(truthOf(all)).toEqual(expect.arrayContaining(named(report.tests)));
        const seemsWhole = report.complete && report.tests.every(({ names }) => names.length > 0);
        // A report with no test in it is refused by `runAndRead`.
        if (seemsWhole && report.tests.length > 0) expect(named(report.tests)).toEqual(truthOf(all));
      }),
    ));

  test("never throws when it is damaged, nor passes a test that it does not name", () => {
    const sample = write([
      { name: "good", outcome: "passed", noise: "" },
      { name: "bad", outcome: "failed", noise: "" },
    ]);
    return holds(
      fc.asyncProperty(damaged(sample), async (text) => {
        const { tests } = await read(text, 1);
        if (!text.includes("good")) expect(named(tests)).not.toContain("good passed");
      }),
    );
  });
});

test("a run that is not whole is never all green, and a name that selects nothing is no crash", () =>
  holds(
    fc.asyncProperty(
      fc.oneof(results, fc.constant([])),
      fc.boolean(),
      fc.boolean(),
      async (all, complete, truncated) => {
        const workspace = { root: "/r", run: async () => ({ ...exited("", 0), truncated }) } as unknown as Workspace;
        const tests = all.map(({ name, outcome }) => ({ file: "a", names: [name], outcome }));
        const request = { dir: ".", only: "t0", timeoutMs: 1 };
        const run = await runAndRead(workspace, request, { argv: [], printsReport: true }, () => ({ tests, complete }));
        if (truncated) return void expect(run.kind).toBe("unavailable");
        const outcomes = run.kind === "finished" ? run.tests.map(({ outcome }) => outcome) : ["failed"];
        if (complete) expect(outcomes).toEqual(all.length > 0 ? all.map(({ outcome }) => outcome) : ["skipped"]);
        else expect(outcomes).toContain("failed");
      },
    ),
  ));

test("TAP is read in each of its spellings, and not from inside a YAML block", () =>
  holds(
    fc.property(results, fc.constantFrom("\n", "\r\n"), fc.constantFrom("", " 7", " 7 -", " -"), (all, end, number) => {
      const lines = all.flatMap(({ name, outcome, noise }) => [
        `${outcome === "passed" ? "" : "not "}ok${number} ${name}${outcome === "skipped" ? " # TODO" : ""}`,
        ...["  ---", `  ${noise}`, "  ..."],
      ]);
      expect(named(readTap(lines.join(end)))).toEqual(truthOf(all));
    }),
  ));

test("a declaration passes only when tsc checked types and ended in order", () => {
  const sample = "a.ts(2,1): error TS2322: No.\n  Why.\nredhanded-canary.ts(1,14): error TS2322: No.\n";
  const declarations = [1, 2].map((line) => ({ name: `d${line}`, first: line, last: line }));
  expect(named(readDiagnostics(exited(sample, 2), "a.ts", declarations).tests)).toEqual(["d1 passed", "d2 failed"]);
  return holds(
    fc.property(damaged(sample), fc.constantFrom(0, 1, 2, 134, 137), (text, code) => {
      const { tests } = readDiagnostics(exited(text, code), "a.ts", declarations);
      if (code === 0 || code > 2 || !text.includes("redhanded-canary.ts(")) expect(named(tests)).toEqual([]);
    }),
  );
});

test("no line of a Go profile both ran and was missed", () =>
  holds(
    fc.property(damaged("mode: set\nm/a.go:2.1,4.2 1 1\nm/a.go:4.2,6.2 1 0\n"), (text) => {
      const { ran = [], missed = [] } = readProfile(text, "m/a.go") ?? {};
      expect(new Set([...ran, ...missed]).size).toBe(ran.length + missed.length);
    }),
  ));

test("a name pattern selects its test, and not one whose title ends with it", () =>
  holds(
    fc.property(
      fc.string({ minLength: 1 }).filter((name) => !name.includes(">")),
      (name) => {
        const pattern = new RegExp(fullNamePattern(name, `refuses ${name}`));
        const titles = [name, `a group ${name}`, `refuses ${name}`, `a group refuses ${name}`];
        expect(titles.map((title) => pattern.test(title))).toEqual([true, true, false, false]);
      },
    ),
  ));

test("a test script's words are split as the shell splits them", () => {
  const word = fc.array(fc.constantFrom("a", "'b c'", '"d e"', "\\ ", "'$x'", '"&&"', "';'", "\\'", '\\"', '"\\""'), {
    minLength: 1,
    maxLength: 3,
  });
  return holds(
    fc.property(fc.array(word, { minLength: 1, maxLength: 3 }), (words) => {
      const text = words.map((parts) => `${parts.join("")}z`).join(" ");
      const expected = execFileSync("sh", ["-c", `printf '%s\\n' ${text}`], { encoding: "utf8" })
        .slice(0, -1)
        .split("\n");
      const steps = stepsOf(JSON.stringify({ scripts: { test: `mocha ${text}` } }));
      expect(steps.map(({ command }) => command)).toEqual([`mocha ${text}`]);
      if (steps[0].runner) expect(steps[0].invocation.targets).toEqual(expected);
    }),
    60,
  );
});

test("a damaged manifest gives distinct steps", () => {
  const scripts = {
    pretest: "X=1 tsc",
    test: "npm run a -- -t 'x y' && npm test; yarn a",
    a: "node -r b node_modules/.bin/jest -w 2 src",
  };
  return holds(
    fc.property(damaged(JSON.stringify({ scripts })), (text) => {
      const commands = stepsOf(text).map(({ command }) => command);
      expect(commands).toEqual([...new Set(commands)]);
    }),
  );
});

test("no login survives in an address, in any settings file", () =>
  holds(
    fc.property(fc.stringMatching(/^[!-~]{0,12}$/), fc.constantFrom("pip", "npm", "go"), (password, dialect) => {
      const [[, value]] = readIni(`# note\nkey = https://me:${password}@mirror.test/simple\n`, dialect);
      expect(withoutCredentials(value)).toBe("https://mirror.test/simple");
    }),
  ));

test("what a damaged Python manifest names is never an option or an address", () =>
  holds(
    fc.property(
      damaged(
        '[tool.poetry.dependencies]\na = "^1.2"\nb = [{ git = "https://x.test" }]\n[[package]]\nname = "a"\nversion = "1"\n',
      ),
      (text) => {
        for (const spec of [...needsOf(text, text).toRun, ...pinsIn(text)]) expect(spec).toMatch(/^\w[\w.,<>=!~*+-]*$/);
      },
    ),
  ));

test("stripping types keeps each line in place, and leaves JavaScript", async () => {
  const { parseSync } = await import("oxc-parser");
  const statements = [
    ...[
      "enum E {\n A = 1, // a\n B }",
      "namespace N {\n export let n: number = 1 }",
      "interface I {\n a: 1 }",
      "export type { I };",
    ],
    ...[
      "class C<T> {\n a = 1\n private ['b']?: T = <T>{}\n constructor(public c: T) {} }",
      "namespace C { export const c = 1 }",
    ],
    ...["const f = <T,>(a?: T):\n T => a! as T;", 'import { type A, b } from "b";\nb();', "declare const d: 1;"],
  ];
  await holds(
    fc.property(fc.shuffledSubarray(statements), (chosen) => {
      fc.pre(chosen.indexOf(statements[5]) < 0 || chosen.indexOf(statements[5]) > chosen.indexOf(statements[4]));
      const text = `${chosen.join("\n")}\nlast();`;
      const { code } = strip(text, parseSync("a.ts", text).program, "a.ts");
      expect(code.split("\n").indexOf("last();")).toBe(text.split("\n").length - 1);
      expect(parseSync("a.mjs", code, { showSemanticErrors: true }).errors).toEqual([]);
    }),
  );
});
