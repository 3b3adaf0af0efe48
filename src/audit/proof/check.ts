import type { Edit, Place, Proof, ProofTest } from "../../contract/finding.js";
import { causeOf, missingModule } from "../../runners/cause.js";
import type { Workspace } from "../../sandbox/types.js";
import { admit, type Patched } from "./admission.js";
import { decoysFor, mayReadSource } from "./decoys.js";
import { citedAfter, missIsConclusive, reach } from "./reach.js";
import { type Trial, trial, verdictOn } from "./trial.js";

export type ProofOutcome =
  | { kind: "proven"; proof: Omit<Proof, "expectation">; diff: string }
  | { kind: "passes-untouched"; output: string }
  /** `reason` tells the model what to do differently. */
  | { kind: "rejected"; reason: string; output: string }
  /** Another attempt would fare no better on this machine. */
  | { kind: "environment"; reason: string; output: string };

/** A test counts as hanging after this long, plus a multiple of the time that its control took. */
const patienceMs = 10_000;

/**
 * Sees for itself that `control` passes, that `failing` fails twice, and that the edits make both pass.
 * Every run starts from a clean copy with the test file frozen. The workspace must be clean, and is left so.
 */
export async function checkProof(
  workspace: Workspace,
  attempt: { test: ProofTest; edits: Edit[] },
  finding: Place,
  signal?: AbortSignal,
): Promise<ProofOutcome> {
  const admitted = await admit(workspace, attempt.test, attempt.edits);
  if (admitted.kind === "refused") return rejected(admitted.reason, "");
  const { test, patched, diff } = admitted;
  const run: Run = (options) => trial(workspace, test, { ...options, signal });

  const control = await run({ only: test.control });
  const unusable = faultOfControl(test, control);
  if (unusable) return unusable;
  const timeoutMs = Math.round(patienceMs + 4 * control.elapsedMs);

  const red = await run({ only: test.failing, coverage: finding.file, timeoutMs });
  const notRed = faultOfFailing(test, red);
  if (notRed) return notRed;

  // With the control beside it, as it will be in the green run: a test that passes in company proves nothing.
  const again = await run({ only: red.kind === "finished" ? undefined : test.failing, timeoutMs });
  if (!["failed", "died"].includes(verdictOn(again, test.failing))) {
    return rejected(
      `"${test.failing}" failed once and then did not. It must not depend on chance, time or the other test.`,
      again.output,
    );
  }

  // Half the time, so that a test which is merely slow cannot pass for a hang that was cured.
  const hung = red.kind === "timed-out" || again.kind === "timed-out";
  const green = await run({ patched, timeoutMs: hung ? timeoutMs / 2 : 2 * timeoutMs });
  const notGreen = faultOfGreen(test, green);
  if (notGreen) return notGreen;

  // A name that selects no test ends a run just as a crash does.
  if (red.kind === "crashed") {
    const alone = await run({ patched, only: test.failing, timeoutMs: 2 * timeoutMs });
    if (verdictOn(alone, test.failing) !== "passed") return notRun(test.failing, red.output);
  }

  const coverage = red.kind === "finished" ? red.coverage : undefined;
  const reached = reach(coverage, finding);
  if (reached === "no" && missIsConclusive(test, coverage, finding, patched)) {
    // The bug may be that the cited code never runs. Then it runs once it is fixed.
    const fixed = await run({ patched, only: test.failing, coverage: finding.file, timeoutMs });
    const place = await citedAfter(workspace, finding, patched);
    if (reach(fixed.kind === "finished" ? fixed.coverage : undefined, place) === "no") {
      const lines = `${finding.file}:${finding.startLine}-${finding.endLine}`;
      return rejected(
        `"${test.failing}" never ran the cited code, ${lines}. Import that file and call it with the input that shows the bug.`,
        red.output,
      );
    }
  }
  if (mayReadSource(test) && (await isFooledByComments(workspace, test, attempt.edits, run, timeoutMs))) {
    return rejected(
      `"${test.failing}" inspects the source text: a comment changes its result. Call the code and assert on what it does.`,
      red.output,
    );
  }

  const failure = red.failures(test.failing)[0];
  const values = failure?.expected === undefined ? {} : { expected: failure.expected, actual: failure.actual };
  const proof = { test, red: red.output, green: green.output, ...values };
  return { kind: "proven", proof: { ...proof, reached: reached === "yes" ? "yes" : "unknown" }, diff };
}

/** Whether both of a proof's tests pass under these edits, which may be another finding's. */
export async function passesWith(
  workspace: Workspace,
  test: ProofTest,
  edits: Edit[],
  signal?: AbortSignal,
): Promise<boolean> {
  const admitted = await admit(workspace, test, edits);
  if (admitted.kind === "refused") return false;
  const run = await trial(workspace, admitted.test, { patched: admitted.patched, signal });
  return [test.control, test.failing].every((name) => verdictOn(run, name) === "passed");
}

type Run = (options: { only?: string; coverage?: string; patched?: Patched; timeoutMs?: number }) => Promise<Trial>;

function rejected(reason: string, output: string): ProofOutcome {
  return { kind: "rejected", reason, output };
}

function faultOfControl(test: ProofTest, run: Trial): ProofOutcome | undefined {
  const { output } = run;
  if (run.kind === "unavailable") return { kind: "environment", reason: `The test cannot run: ${run.reason}.`, output };
  const verdict = verdictOn(run, test.control);
  if (verdict === "passed") return undefined;
  const cause = run.kind === "did-not-load" ? run.cause : (run.failures(test.control)[0]?.cause ?? causeOf(output));
  const missing = faultOfImport(test, output, output);
  if (missing) return missing;
  if (cause === "environment") return { kind: "environment", reason: lacking, output };
  if (run.kind === "did-not-load") {
    return rejected(
      "The test file does not compile or load, which proves nothing. It must load on the untouched code.",
      output,
    );
  }
  if (verdict === "absent" || (run.kind === "crashed" && run.reason.endsWith("ran no test")))
    return notRun(test.control, output);
  return rejected(
    `The control, "${test.control}", does not pass on the untouched code. It must call the same code with input that works.`,
    output,
  );
}

function faultOfFailing(test: ProofTest, run: Trial): ProofOutcome | undefined {
  const { output } = run;
  const verdict = verdictOn(run, test.failing);
  if (verdict === "passed") return { kind: "passes-untouched", output };
  if (verdict === "absent") return notRun(test.failing, output);
  const [failure] = run.failures(test.failing);
  const missing = faultOfImport(test, failure?.message ?? "", output);
  if (missing) return missing;
  // A test of error handling throws such an error itself.
  const isLacking = failure?.cause === "environment" && causeOf(test.source) === "code";
  return isLacking ? { kind: "environment", reason: lacking, output } : undefined;
}

function faultOfGreen(test: ProofTest, run: Trial): ProofOutcome | undefined {
  const { output } = run;
  if (run.kind === "did-not-load")
    return rejected("With the edits applied, the code does not compile or load.", output);
  const failing = verdictOn(run, test.failing);
  if (failing === "absent") return notRun(test.failing, output);
  if (run.failures(test.failing)[0]?.cause === "environment") return { kind: "environment", reason: lacking, output };
  if (failing !== "passed") {
    return rejected(
      `"${test.failing}" still fails with the edits applied. Either they do not fix the bug, or the test always fails.`,
      output,
    );
  }
  if (verdictOn(run, test.control) !== "passed")
    return rejected(`The edits break the control, "${test.control}".`, output);
  const other = run.kind === "finished" && run.tests.find(({ outcome }) => outcome === "failed");
  return other
    ? rejected(`"${other.name}" fails with the edits applied. Every test in the file must then pass.`, output)
    : undefined;
}

/** A failure to import is the test's fault if the test asked for it, and the machine's if the code asked for a package. */
function faultOfImport(test: ProofTest, message: string, output: string): ProofOutcome | undefined {
  const module = missingModule(message);
  const name = module ?? /cannot import name '(\w+)'/.exec(message)?.[1];
  if (name === undefined) return undefined;
  const isPath = !/^@\w/.test(name) && !message.includes(`Cannot find package '${name}'`);
  if (imports(test.source, name, isPath))
    return rejected(
      `The test fails to import ${name}, which proves nothing. Import only what exists and is installed.`,
      output,
    );
  if (module === undefined || causeOf(message) === "code") return undefined;
  return { kind: "environment", reason: `The code needs ${module}, which is not installed.`, output };
}

/** A runner reports a path as it resolved it, so only its last part can be compared. A package is compared whole. */
function imports(source: string, name: string, isPath: boolean): boolean {
  const wanted = isPath ? (name.split("/").at(-1)?.replace(/^\./, "") ?? name) : name;
  return source
    .split("\n")
    .filter((line) => /\b(import|require|from)\b/.test(line))
    .flatMap((line) => line.split(isPath ? /[\s'"`/(),;]+/ : /[\s'"`(),;]+/))
    .some((token) => token === wanted || token.startsWith(`${wanted}.`) || token.startsWith(`${wanted}/`));
}

function notRun(name: string, output: string): ProofOutcome {
  return rejected(
    `No test named "${name}" ran. Give its exact name, do not skip it, and put the file where the runner looks.`,
    output,
  );
}

const lacking = "The test needs a tool, dependency or service that the sandbox does not have.";

async function isFooledByComments(workspace: Workspace, test: ProofTest, edits: Edit[], run: Run, timeoutMs: number) {
  for (const { patched, fixed } of await decoysFor(workspace, edits)) {
    const verdict = verdictOn(await run({ patched, only: test.failing, timeoutMs }), test.failing);
    if (verdict === (fixed ? "failed" : "passed")) return true;
  }
  return false;
}
