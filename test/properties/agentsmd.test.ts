import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { readCorpusFile } from "../../src/agentsmd/corpus/file.js";
import { pullSchema, remarksOf } from "../../src/agentsmd/corpus/pull.js";
import { rulesIn } from "../../src/agentsmd/existing.js";
import { outlineOf } from "../../src/agentsmd/outline.js";
import { cutsFor, reviewedIn, split } from "../../src/agentsmd/split.js";
import { packEvenly } from "../../src/agentsmd/study.js";
import { UsageError } from "../../src/contract/errors.js";
import { comment, day, jsonLines, pullRequests } from "../agentsmd/support.js";
import { makeFolder } from "../support/folders.js";
import { damaged, holds } from "../support/properties.js";

const [record] = pullRequests(1);

test("a damaged corpus is read, or refused with the place of its fault", () => {
  const path = join(makeFolder(), "corpus");
  return holds(
    fc.property(damaged(jsonLines(pullRequests(3)), JSON.stringify(pullRequests(2), null, 1)), (text) => {
      writeFileSync(path, text);
      try {
        for (const { openedAt } of readCorpusFile(path).pulls) expect(openedAt).not.toBeNaN();
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
        expect(error.message).toMatch(/(line|item) \d|not a text file/);
      }
    }),
  );
});

test("any value in any field is taken or refused, and never crashes", () =>
  holds(
    fc.property(
      fc.constantFrom(...Object.keys(record), ...Object.keys(record.review_comments[0])),
      fc.oneof(fc.jsonValue(), fc.constant({ toString: null })),
      (key, value) => {
        const review_comments = [{ ...record.review_comments[0], [key]: value }];
        const { data } = pullSchema.safeParse({ ...record, review_comments, [key]: value });
        expect(Number.isInteger(data?.number ?? 0)).toBe(true);
      },
    ),
  ));

test("a time is the same instant in any zone and spelling", () => {
  const instant = fc.integer({ min: 1e9, max: 2e9 }).map((seconds) => seconds * 1000);
  const spelling = fc.tuple(fc.constantFrom("T", " "), fc.constantFrom("", " "), fc.constantFrom("", ":"));
  return holds(
    fc.property(instant, fc.integer({ min: -12, max: 14 }), spelling, (time, hours, [tee, gap, colon]) => {
      const local = new Date(time + hours * 3_600_000).toISOString().slice(0, 19).replace("T", tee);
      const zone = `${hours < 0 ? "-" : "+"}${String(Math.abs(hours)).padStart(2, "0")}${colon}00`;
      expect(pullSchema.parse({ ...record, created_at: local + gap + zone }).openedAt).toBe(time);
    }),
  );
});

test("a part holds nothing that was written after it, and no reply in place of a remark", () => {
  const reply = fc.record({ login: fc.constantFrom("ada", "bob", "eve"), editedAfter: fc.constantFrom(0, 0, 15, 400) });
  return holds(
    fc.property(fc.array(fc.array(reply, { maxLength: 4 }), { minLength: 1 }), (threads) => {
      const pulls = pullRequests().map((pull, index) => {
        const on = pull.number * 10 + 2;
        const thread = threads[index % threads.length].map(({ login, editedAfter }, at) =>
          comment(at + 1, on, "More.", {
            user: { login },
            in_reply_to_id: at || null,
            updated_at: day(on + editedAfter),
          }),
        );
        return pullSchema.parse({ ...pull, review_comments: [...pull.review_comments, ...thread] });
      });
      const remarks = new Set(pulls.flatMap(remarksOf).map(({ id }) => id));
      const reviewed = reviewedIn(pulls);
      for (const { pulls, until } of Object.values(split(reviewed, cutsFor(reviewed)))) {
        expect(pulls.flatMap(({ comments }) => comments).filter(({ writtenAt }) => writtenAt > until)).toEqual([]);
        expect(pulls.flatMap(remarksOf).filter(({ id }) => !remarks.has(id))).toEqual([]);
      }
    }),
    30,
  );
});

const blocks = [
  ...["# One", "### Two words", "Three\n=====", "Four\n--", "Some\nprose.", "- An item\n  * nested", "1. First", "---"],
  ...["```sh\n# no heading\n```", "````md\n```\n# inner\n```\n````", "~~~\nls\n~~~", "```x``` is a span.", "***"],
];

test("headings and code are where markdown-it finds them, and every word is in one rule", () =>
  holds(
    fc.property(fc.array(fc.constantFrom(...blocks)), (chosen) => {
      const text = chosen.join("\n\n");
      const tokens = new MarkdownIt().parse(text, {});
      const of = (kind: string) => outlineOf(text).flatMap((line) => (line.kind === kind ? line.text : []));
      expect(of("heading")).toEqual(
        tokens.flatMap(({ type }, at) => (type === "heading_open" ? tokens[at + 1].content : [])),
      );
      expect(of("code")).toEqual(
        tokens.flatMap(({ type, content }) => (type === "fence" ? content.trim().split("\n") : [])),
      );
      for (const word of ["prose", "nested", "inner", "span"])
        expect(rulesIn(text).join().split(word)).toHaveLength(text.split(word).length);
    }),
  ));

test("a damaged guide gives rules of one line each", () =>
  holds(
    fc.property(damaged(blocks.join("\n\n")), (text) => {
      for (const rule of rulesIn(text)) expect(rule).not.toMatch(/\n|^\s|\s$/);
    }),
  ));

test("packing keeps the order and both limits, in the fewest jobs", () =>
  holds(
    fc.property(
      fc.array(fc.integer({ min: 1, max: 10 }), { maxLength: 60 }),
      fc.integer({ min: 1, max: 9 }),
      (sizes, most) => {
        const items = sizes.map((size) => ({ text: "x".repeat(size) }));
        const fits = (job) => job.length <= most && job.map(({ text }) => text).join("").length <= 20;
        const fewest = [0];
        for (let end = 1; end <= items.length; end++)
          fewest[end] = Math.min(...fewest.map((jobs, start) => (fits(items.slice(start, end)) ? jobs + 1 : Infinity)));
        const jobs = packEvenly(items, most, 20);
        expect([jobs.flat(), jobs.every(fits), jobs.length]).toEqual([items, true, fewest.at(-1)]);
      },
    ),
  ));
