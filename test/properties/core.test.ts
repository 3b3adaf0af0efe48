import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { context } from "../../src/audit/roles/context.js";
import { hunter } from "../../src/audit/roles/hunter.js";
import { wholeNumber } from "../../src/cli/flags.js";
import { UsageError } from "../../src/contract/errors.js";
import { Journal } from "../../src/jobs/journal.js";
import { jsonValuesIn } from "../../src/jobs/json-values.js";
import { fenced } from "../../src/jobs/prompt.js";
import { readReply } from "../../src/jobs/role.js";
import { readJsonFile } from "../../src/repo/json-file.js";
import { hunted } from "../support/cli.js";
import { makeFolder, writeFiles } from "../support/folders.js";
import { damaged, holds } from "../support/properties.js";

const object = fc.dictionary(fc.string(), fc.jsonValue(), { minKeys: 1 });
const indent = fc.constantFrom(0, 2);
const prose = fc
  .array(
    fc.constantFrom("Here: ", "\n```json\n", "\n```\n", "if (a) { b(); }", '{"a": b}', "{}", '"', "}", "${x}", "\\"),
  )
  .map((parts) => `${parts.join("")} So:\n`);
const findings = [hunted("a.js", 1, 'say("}")'), hunted("b.js", 2, "x = {}")];
const site = { file: "a.js", line: 1, what: "It returns {} here." };
const model = {
  purpose: "A shop.",
  inputs: [site, site],
  sinks: [{ ...site, routes: [{ name: "buy", hops: [site] }] }],
};

test("objects are found in order, and exactly as JSON.parse reads them", () => {
  holds(
    fc.property(fc.array(object), indent, (values, spaces) => {
      const texts = values.map((value) => JSON.stringify(value, null, spaces));
      expect(jsonValuesIn(texts.join("\nAnd this:\n"))).toEqual(texts.map((text) => JSON.parse(text)));
    }),
  );
});

test("an answer is found whatever prose and code stand around it", () => {
  holds(
    fc.property(prose, prose, indent, (before, after, spaces) => {
      const reading = readReply(context, before + JSON.stringify(model, null, spaces) + after);
      expect(reading).toMatchObject({ kind: "valid", value: model });
    }),
  );
});

test("a reply that was cut short is never an answer, though a part of it would fit the schema", () => {
  const nested = { ...model, more: [{ purpose: "Inner." }, 1, { purpose: "Inner." }], last: { purpose: "Inner." } };
  holds(
    fc.property(indent, fc.noBias(fc.nat()), (spaces, at) => {
      const text = JSON.stringify(nested, null, spaces);
      expect(readReply(context, text.slice(0, at % text.length)).kind).toBe("invalid");
    }),
  );
});

test("a damaged reply is refused with a reason, or gives findings that fit the schema and loses none unseen", () => {
  holds(
    fc.property(damaged(JSON.stringify({ findings }), fenced(JSON.stringify({ findings }, null, 2))), (text) => {
      const reading = readReply(hunter, text);
      if (reading.kind === "invalid") return void expect(reading.reason).not.toBe("");
      expect(hunter.answer.safeParse(reading.answer).success).toBe(true);
      expect(reading.answer.findings.length + reading.setAside.length).toBe(reading.value.findings.length);
    }),
  );
});

test.each(['{"', "{ ", '{"a":', '{"}', "{}", '{"a":[', '{"findings":1}', '{"a" {} ', " "])(
  "a megabyte of %j is refused",
  (unit) => expect(readReply(hunter, `{"${unit.repeat(1e6 / unit.length)}{}`).kind).toBe("invalid"),
);

const path = join(makeFolder(), "settings.json");
function readSettings(content) {
  writeFileSync(path, content);
  return readJsonFile(path);
}

test("a settings file reads as JSON.parse reads it, with comments and in any Unicode encoding", () => {
  const encodings = [(text) => text, (text) => `\ufeff${text}`, (text) => Buffer.from(`\ufeff${text}`, "utf16le")];
  holds(
    fc.property(object, fc.constantFrom(...encodings), fc.constantFrom("\n", "\r\n"), (value, encode, eol) => {
      const json = JSON.stringify(value, null, 2);
      // jsonc-parser makes no key of this one, and no settings file has it.
      fc.pre(!json.includes('"__proto__"'));
      const edited = `// Mine.\n${json.replace(/\n}$/, ", /* Last. */\n}")}`.replaceAll("\n", eol);
      expect(JSON.stringify(readSettings(encode(edited)))).toBe(JSON.stringify(JSON.parse(json)));
    }),
  );
});

test("a damaged settings file gives a value or a usage error", () => {
  holds(
    fc.property(damaged('// Ours.\n{ "exclude": ["a/**", "b"], "limits": { "maxJobs": 2, }, /* c */ }'), (text) => {
      try {
        readSettings(text);
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
  );
});

test("a damaged journal entry costs only itself", () => {
  const dir = makeFolder();
  const entry = (id) => ({ id, role: "hunter", basis: "b", subjects: [id], files: {}, run: 1, state: "pending" });
  new Journal(dir).put(entry("aa"));
  const stored = { version: 1, ...entry("bb") };
  const misshapen = fc
    .tuple(fc.constantFrom(...Object.keys(entry("bb"))), fc.option(fc.jsonValue(), { nil: undefined }))
    .map(([key, value]) => JSON.stringify({ ...stored, [key]: value }));
  holds(
    fc.property(fc.oneof(misshapen, damaged(JSON.stringify(stored))), (text) => {
      fc.pre(!/"version":\s*(?!1\b(?![.e]))\d/i.test(text));
      writeFiles(dir, { "journal/bb.json": text });
      const journal = new Journal(dir);
      expect(journal.covering("b", "aa").map(({ id }) => id)).toContain("aa");
      expect(journal.entries().filter(({ run }) => !Number.isInteger(run))).toEqual([]);
    }),
  );
});

test("a whole number is taken only as its digits", () => {
  holds(
    fc.property(fc.oneof(fc.nat().map(String), damaged("250")), (text) => {
      const isNumber = text.length > 0 && text.length <= 15 && [...text].every((digit) => "0123456789".includes(digit));
      if (isNumber) expect(wholeNumber(0)(text)).toBe(Number(text));
      else expect(() => wholeNumber(0)(text)).toThrow("whole number");
    }),
  );
});
