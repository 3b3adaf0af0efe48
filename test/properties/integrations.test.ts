import fc from "fast-check";
import { expect, test } from "vitest";
import { UsageError } from "../../src/contract/errors.js";
import { commandSchema, invocationOf } from "../../src/integrations/command.js";
import { isVisual } from "../../src/integrations/error-text.js";
import { fenceFor } from "../../src/integrations/fence.js";
import { isNative, readMatrix } from "../../src/integrations/matrix/read.js";
import { isRed, keyOf } from "../../src/integrations/matrix/types.js";
import { compareImages } from "../../src/integrations/pixels.js";
import { formatProfile, profileSchema } from "../../src/integrations/profile.js";
import { signatureOf } from "../../src/integrations/signature.js";
import { png, profileOf, speckled } from "../integrations/support.js";
import { damaged, holds } from "../support/properties.js";

const name = fc.stringMatching(/^[a-z][\w&<>"'é $+-]{0,8}[a-z]$/);
const rows = fc.array(
  fc.record({
    host: fc.oneof(fc.constantFrom("vue", "__proto__", "007"), name),
    scenario: fc.oneof(fc.constantFrom("menu", "admin/menu"), name),
    title: name,
    status: fc.constantFrom("pass", "fail", "skipped"),
    error: name,
  }),
  { minLength: 1 },
);
const xml = (text: string) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
const outcomes = { pass: ["expected", "passed"], fail: ["unexpected", "failed"], skipped: ["skipped", "skipped"] };

const writers = {
  native: (all) =>
    JSON.stringify({
      hosts: all.map(({ host, scenario, title, status, error }) => ({
        id: host,
        scenarios: [{ id: scenario, status, tests: [{ name: title, status, error: status === "fail" && error }] }],
      })),
    }),
  playwright: (all) =>
    JSON.stringify({
      suites: all.map(({ host, scenario, title, status, error }) => {
        const results = [{ status: outcomes[status][1], errors: [{ message: error }] }];
        const expectedStatus = status === "skipped" ? "skipped" : "passed";
        const tests = [{ projectName: host, status: outcomes[status][0], expectedStatus, results }];
        return { file: `${scenario}.spec.ts`, specs: [{ title, tests }] };
      }),
    }),
  junit: (all) => {
    const suites = all.map(({ host, scenario, title, status, error }) => {
      const child = { pass: "", fail: `<failure>${xml(error)}</failure>`, skipped: "<skipped/>" }[status];
      return `<testsuite name="${xml(scenario)}.spec.ts" hostname="${xml(host)}"><testcase name="${xml(title)}">${child}</testcase></testsuite>`;
    });
    return `<?xml version="1.0"?>\n<testsuites>${suites.join("\n")}</testsuites>`;
  },
};
const read = (text: string) => readMatrix(Buffer.from(text), "it", "file");
const readOrRefuse = (text: string) => read(text).catch((error) => void expect(error).toBeInstanceOf(UsageError));
const signature = (error: string, host = "react") =>
  signatureOf({ host, scenario: "mount", status: "fail", tests: [{ name: "t", status: "fail", errors: [error] }] });

test("the three formats give the same cells, after a banner too, and no failure is lost", () =>
  holds(
    fc.asyncProperty(rows, fc.constantFrom("", "> app@1 test\n\n", "[dotenv] loaded\n"), async (all, banner) => {
      const texts = Object.values(writers).map((write) => banner + write(all));
      const [native, ...others] = await Promise.all(texts.map(read));
      for (const { cells } of others) expect(cells).toMatchObject(native.cells);
      const failing = all.filter(({ status }) => status === "fail");
      expect(new Set(native.cells.filter(isRed).map(keyOf))).toEqual(new Set(failing.map(keyOf)));
      expect(texts.map((text) => isNative(Buffer.from(text)))).toEqual([true, false, false]);
    }),
  ));

const [sample] = fc.sample(
  rows.filter(({ length }) => length > 4),
  { seed: 2, numRuns: 1 },
);

test("a damaged result gives distinct cells or a UsageError", () =>
  holds(
    fc.asyncProperty(damaged(...Object.values(writers).map((write) => write(sample))), async (text) => {
      const cells = (await readOrRefuse(text))?.cells ?? [];
      expect(new Set(cells.map(keyOf)).size).toBe(cells.length);
      for (const cell of cells) expect(signatureOf(cell)).not.toBe("");
    }),
    600,
  ));

test("a result that is cut short is refused", () =>
  holds(
    fc.asyncProperty(fc.constantFrom(...Object.values(writers)), fc.noBias(fc.nat()), async (write, at) => {
      const text = write(sample);
      await expect(read(text.slice(0, at % text.length))).rejects.toThrow(UsageError);
    }),
  ));

test.each([
  [`{"suites":[${'{"suites":['.repeat(1e5)}${"]}".repeat(1e5)}]}`, "nested more than 1000 deep"],
  [`{"hosts":${"[".repeat(1e6)}`, "nested more than 1000 deep"],
  [`${"<testsuite>".repeat(1e5)}${"</testsuite>".repeat(1e5)}`, "cannot be read as XML"],
])("deep nesting is refused (%#)", (text, message) => expect(read(text)).rejects.toThrow(message));

test("a signature ignores ports, durations and line numbers, and keeps the status", () => {
  const run = fc.record({ port: fc.integer({ min: 1024, max: 65_535 }), ms: fc.nat(99_999), line: fc.nat(9999) });
  const error = ({ port, ms, line }, host: string, status: number) =>
    `GET http://localhost:${port}/${host}/api gave ${status} in ${ms}ms (/ci/${host}/app.js:${line}:7)\n    at f (a.js:${line}:1)`;
  return holds(
    fc.property(run, run, fc.integer({ min: 400, max: 598 }), (a, b, status) => {
      expect(signature(error(a, "react", status))).toBe(signature(error(b, "vue", status), "vue"));
      expect(signature(error(a, "react", status))).not.toBe(signature(error(a, "react", status + 1)));
    }),
  );
});

test("a word in a value or a selector never makes an error visual", () =>
  holds(
    fc.property(fc.array(fc.constantFrom("screenshot", "differs", "pixels", "golden", "match", "a")), (words) => {
      const text = words.join(" ");
      expect(isVisual(`Error: expected '${text}' to be "${text}"\nLocator: ${text}\nReceived: ${text}`)).toBe(false);
    }),
  ));

test("a damaged profile is refused, or is printed faithfully and keeps the tests out of its fences", () =>
  holds(
    fc.property(damaged("hosts/b/**", "hosts/{b,c}/[a-z]*.js", "+(hosts)/b"), (glob) => {
      const fences = { b: { allowed: [glob], forbidden: [], shared: [] } };
      const { data } = profileSchema.safeParse(profileOf(["b"], { fences }));
      if (!data) return;
      expect(JSON.parse(formatProfile(data))).toEqual(data);
      expect(["hosts/b/a.spec.js", "run.cjs"].map(fenceFor(data, ["b"]))).toEqual(["forbidden", "forbidden"]);
    }),
  ));

test("an id reaches a command as one whole argument, and never as an option", () =>
  holds(
    fc.property(fc.string({ unit: "binary", minLength: 1 }), fc.constantFrom("", "-", "{scenario}", "$&"), (a, b) => {
      const host = b + a;
      const argv = invocationOf(commandSchema.parse(["run", "{host}", "{scenario}"]), { host, scenario: "x" })?.argv;
      expect(argv).toEqual(/^-|\0/.test(host) ? undefined : ["run", host, "x"]);
    }),
  ));

test("a damaged image is compared or called unreadable", () =>
  holds(
    fc.property(damaged(speckled.toString("latin1")), (text) => {
      const comparison = compareImages(png(), Buffer.from(text, "latin1"));
      if (comparison.kind === "compared") expect(comparison.changed).toBeLessThanOrEqual(1);
      else expect(["unreadable", "resized"]).toContain(comparison.kind);
    }),
    50,
  ));
