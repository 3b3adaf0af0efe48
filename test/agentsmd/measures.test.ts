import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { rulesIn } from "../../src/agentsmd/existing.js";
import { coverageOf, differenceOf } from "../../src/agentsmd/interval.js";
import { lengthOf, placeboFor } from "../../src/agentsmd/placebo.js";
import { ruleText, standing } from "../../src/agentsmd/rule.js";
import { fitToDraft } from "../../src/agentsmd/score.js";

const comments = (amount: number, perPull: number) =>
  Array.from({ length: amount }, (_, index) => ({ index, pullRequest: Math.floor(index / perPull) }));

test("independent comments get Wilson's interval", () => {
  // Newcombe (1998), example of 81 in 263: 0.2553 to 0.3662.
  const [low, high] = coverageOf(comments(263, 1), ({ index }) => index < 81).interval;
  expect([low, high]).toEqual([expect.closeTo(0.2553, 2.8), expect.closeTo(0.3662, 2.8)]);
});

test("comments that agree within each pull request count as one", () => {
  const byPull = ({ pullRequest }) => pullRequest < 6;
  expect(coverageOf(comments(200, 10), byPull).interval).toEqual(coverageOf(comments(20, 1), byPull).interval);
  expect(coverageOf(comments(200, 200), ({ index }) => index < 50).interval).toEqual([0, 1]);
});

test("on clustered data the intervals hold the truth about 95 times in 100", () => {
  const draws = createHash("shake256", { outputLength: 4_000_000 }).update("seed").digest();
  let drawn = 0;
  const random = () => draws.readUInt16LE(2 * drawn++) / 2 ** 16;
  const held = { share: 0, difference: 0 };
  for (let trial = 0; trial < 2000; trial++) {
    const items = comments(50, 1).flatMap(({ pullRequest }) => {
      const rate = random() * 0.6;
      return comments(1 + Math.floor(random() ** 3 * 20), 1).map(() => ({
        pullRequest,
        a: random() < rate,
        b: random() < rate / 3,
      }));
    });
    const holds = ([low, high]: number[], truth: number) => Number(low <= truth && truth <= high);
    held.share += holds(coverageOf(items, ({ a }) => a).interval, 0.3);
    held.difference += holds(
      differenceOf(
        items,
        ({ a }) => a,
        ({ b }) => b,
      ).interval,
      0.2,
    );
  }
  for (const times of Object.values(held)) expect(Math.abs(times / 2000 - 0.95)).toBeLessThan(0.02);
});

test("any draft is under 60 lines, and its placebo is within 20% of its length", () => {
  const lengths = fc.array(fc.integer({ min: 40, max: 800 }), { minLength: 1, maxLength: 80, size: "max" });
  fc.assert(
    fc.property(
      fc.oneof(lengths, fc.tuple(fc.integer({ min: 40, max: 400 })), fc.constant(Array(80).fill(40))),
      (sizes) => {
        const draft = standing(
          fitToDraft(sizes.map((size) => ({ scope: "", reason: "", rule: "x".repeat(size) }))),
        ).map(ruleText);
        expect(draft.length).toBeLessThanOrEqual(50);
        expect(Math.abs(lengthOf(placeboFor(draft)) / lengthOf(draft) - 1)).toBeLessThanOrEqual(0.2);
      },
    ),
    { numRuns: 500 },
  );
});

test("an existing file is cut into rules that keep their heading, nested items and code", () => {
  const text =
    "# Guide\n\nBe\nbrief.\n\n## Tests\n* Run them:\n  * all\n\n```sh\n# quietly\nmake check\n```\n1. Add one.\n";
  expect(rulesIn(text)).toEqual(["Guide: Be brief.", "Tests: Run them: * all # quietly make check", "Tests: Add one."]);
});

test.each([
  ["=====\nGuide\n=====\n\n.. _tests:\n\nTests\n~~~~~\nRun:\n\n.. code-block:: sh\n\n   make\n", ["Tests: Run: make"]],
  ["Style\n-----\n  - One.\n    - nested\n  - Two.\n", ["Style: One. - nested", "Style: Two."]],
  ["# A\nOne.\n# B\n```\nmake\n```\n", ["A: One.", "B: make"]],
])("the guide %j", (text, rules) => expect(rulesIn(text)).toEqual(rules));
