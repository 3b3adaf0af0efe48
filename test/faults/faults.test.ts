// FAULT_SEEDS=30 tries that many seeds for each fault, and FAULT_SEEDS=11-30 a range. Thirty cut every kind of file.
import { statSync, truncateSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect } from "vitest";
import { hashOf } from "../../src/contract/hash.js";
import { groupBy } from "../../src/contract/lists.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { makeWorld, ownMounts } from "./harness.js";
import { isLandmark } from "./preload.mjs";
import { workflows } from "./workflows.js";

const [lastSeed, firstSeed = 1] = (process.env.FAULT_SEEDS ?? "1").split("-").map(Number).reverse();
const seeds = Array.from({ length: lastSeed - firstSeed + 1 }, (_, index) => firstSeed + index);

const isAnswer = (path: string) => /\/journal\/\w+\.json$/.test(path);

/** Takes kinds of path in turn, so that the one write of a ledger is met as often as the many of a copy. */
function choose<Item>(items: Item[], pathOf: (item: Item) => string, turn: number): Item {
  const kindOf = (item: Item) =>
    pathOf(item)
      .replace(/(snapshots|workspaces|worktrees)\/.*/, "$1")
      .replace(/[0-9a-f]{8,}|\d+/g, "#");
  const kinds = [...groupBy(items, kindOf).values()];
  const kind = kinds[turn % kinds.length];
  return kind[Math.floor(turn / kinds.length) % kind.length];
}

describe.each(workflows)("$name", (workflow) => {
  const test = testWith(...workflow.needs);
  const diskTest = testWith(...workflow.needs, ownMounts);
  let undisturbed: Promise<{ begin: () => Promise<object>; steps: string[]; jobs: number }>;

  /** A new trial, and the steps that it would take if nothing happened to it. */
  async function begin() {
    undisturbed ??= makeWorld(workflow).then(async (begin) => {
      const trial = await begin();
      expect(await trial.run()).toMatchObject({ exitCode: 0 });
      expect(trial.outcome()).toEqual(workflow.expected);
      return { begin, steps: trial.steps(), jobs: trial.jobsAsked().length };
    });
    const { begin, steps } = await undisturbed;
    const pick = (...seed: unknown[]) =>
      choose([...steps.keys()], (at) => steps[at], Number.parseInt(hashOf(workflow.name, seed).slice(0, 8), 16));
    const landmarks = [...steps.keys()].filter((at) => isLandmark(steps[at]));
    return { trial: Object.assign(await begin(), { landmarks }), steps, pick };
  }

  /** The next run ends as an undisturbed one does. Of the jobs asked so far, only `lost` may be asked again. */
  async function expectRecovery(trial, harm: string, lost: string[] = []) {
    const next = await trial.run();
    expect(next.exitCode, `${harm}\n${next.stderr}\n${next.stdout}`).toBe(0);
    expect(trial.outcome(), `${harm}\n${next.stderr}`).toEqual(workflow.expected);
    const asked = trial.jobsAsked();
    const repeated = asked.filter((id, index) => asked.indexOf(id) < index);
    expect(lost, harm).toEqual(expect.arrayContaining(repeated));
    expect(asked.length - repeated.length, harm).toBe((await undisturbed).jobs);
    expect(trial.litter(), harm).toEqual([]);
  }

  async function kill(trial, at: number) {
    expect(await trial.run({ kind: "kill", at })).toMatchObject({ signal: "SIGKILL" });
    return `Killed before step ${at}: ${trial.steps()[at]}`;
  }

  async function fillDisk(trial, at: number) {
    await trial.onSmallDisk();
    const { exitCode, stderr } = await trial.run({ kind: "fill", at });
    const harm = `Disk full before step ${at}: ${trial.steps()[at]}\n${stderr}`;
    if (exitCode !== 0) expect(stderr, harm).toMatch(/Free some space.*\n?$/);
    await expectRecovery(trial, harm);
  }

  /** Cuts each file to `share` of its length. */
  async function cut(trial, files: string[], share: number) {
    for (const path of files.map((file) => join(trial.dir, file)))
      truncateSync(path, Math.floor(statSync(path).size * share));
    const lost = files.filter(isAnswer).map((file) => basename(file, ".json"));
    await expectRecovery(trial, `Cut to ${share}: ${files.join(", ")}`, lost);
  }

  for (const seed of seeds) {
    test(`goes on after a kill, seed ${seed}`, async () => {
      const { trial, pick } = await begin();
      const at = pick("kill", seed);
      const harm = await kill(trial, at);
      // A kill can always come between an answer and its write.
      const inFlight = trial.jobsAsked().slice(trial.steps().slice(0, -1).filter(isAnswer).length);
      expect(inFlight.length).toBeLessThanOrEqual(1);
      await expectRecovery(trial, harm, inFlight);
    });

    diskTest(`goes on after the disk was full, seed ${seed}`, async () => {
      const { trial, pick } = await begin();
      await fillDisk(trial, pick("fill", seed));
    });

    test(`goes on after one state file was cut, seed ${seed}`, async () => {
      const { trial, steps } = await begin();
      await kill(
        trial,
        steps.findLastIndex((step) => step.endsWith("/run.json")),
      );
      await cut(trial, [choose(trial.stateFiles(), (file) => file, seed)], seed % 3 === 0 ? 0 : 0.5);
    });

    test(`pays once when a second run starts, seed ${seed}`, async () => {
      const { trial, pick } = await begin();
      const at = pick("rival", seed);
      const first = await trial.run({ kind: "rival", at });
      const harm = `A second run before step ${at}: ${trial.steps()[at]}`;
      const { exitCode, stderr } = trial.rivalResult();
      if (exitCode === 2) expect(stderr, harm).toMatch(/Another run is in progress.*\nWait for it to end/);
      else expect([0, 4], `${harm}\n${stderr}`).toContain(exitCode);
      expect([first.exitCode, trial.outcome(), trial.jobsAsked().length], harm).toEqual([
        0,
        workflow.expected,
        (await undisturbed).jobs,
      ]);
    });
  }

  // All workflows ask and run tests through the same code, so by default one of them stands for the rest.
  if (workflow.name === "audit" || process.env.FAULT_SEEDS) {
    for (const [name, program] of [
      ["keeps an answer that arrives when the disk is full", "scripted-agent"],
      ...(workflow.needs.includes(bubblewrap) ? [["takes no verdict from a test on a full disk", "ulimit"]] : []),
    ]) {
      diskTest(name, async () => {
        const { trial, steps } = await begin();
        await fillDisk(
          trial,
          steps.findLastIndex((step) => step.includes(program)),
        );
      });
    }
  }

  if (workflow.branchStep) {
    test("goes on after a kill just after its branch moved", async () => {
      const { trial, steps } = await begin();
      const moved = steps.findIndex((step) => workflow.branchStep.test(step));
      expect(moved).toBeGreaterThan(0);
      await expectRecovery(trial, await kill(trial, moved + 1));
    });
  }

  test("goes on after the whole cache was cut", async () => {
    const { trial, steps } = await begin();
    await kill(trial, steps.findLastIndex(isAnswer) + 1);
    await cut(
      trial,
      trial.stateFiles().filter((file) => file.startsWith("cache/")),
      0.5,
    );
  });

  test("goes on after one answer and all other state outside the cache were cut", async () => {
    const { trial, steps } = await begin();
    await kill(trial, steps.findLastIndex(isAnswer) + 1);
    const files = trial.stateFiles().filter((file) => !file.startsWith("cache/"));
    await cut(trial, [files.find(isAnswer), ...files.filter((file) => !isAnswer(file))], 0.5);
  });
});
