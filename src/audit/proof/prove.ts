import type { Finding } from "../../contract/finding.js";
import { unique } from "../../contract/lists.js";
import { count } from "../../contract/words.js";
import { rank } from "../../findings/rank.js";
import { whyUnanswered } from "../../jobs/asker.js";
import { bullets, fenced, section } from "../../jobs/prompt.js";
import { runnersFor } from "../../runners/index.js";
import { type Case, caseOf, draftCases, packCases } from "../dossier.js";
import { noteShortfall } from "../hunt/pass.js";
import type { Lab } from "../lab.js";
import { remember } from "../memo.js";
import { type ProofAttempt, prover } from "../roles/prover.js";
import type { Scene } from "../scene.js";
import { checkProof } from "./check.js";
import { docsOnlyDiff } from "./docs-only.js";
import { noteProofEnvs } from "./envs.js";

const proofsInAJob = 10;
const passesUntouched = "A test written to show it passes on the untouched code.";

interface ProofCase extends Case {
  /** On a second try: the first, and what the engine saw. */
  earlier?: { attempt: ProofAttempt; reason: string; output: string };
}

/** `retry` is there when a second try could do better. */
interface Trial {
  finding: Finding;
  retry?: ProofCase;
}

/** Asks for a test and a patch for each finding, worst first, and runs them. A failed attempt gets one more try. */
export async function prove(scene: Scene, lab: Lab, findings: Finding[]): Promise<Finding[]> {
  const hasRunner = ({ file }: Finding): boolean =>
    scene.source.file(file)?.kind === "docs" || runnersFor(scene.snapshot, file).length > 0;
  const untestable = findings
    .filter((finding) => !hasRunner(finding))
    .map((finding) => unproven(finding, "no test runner suits this file"));
  const cases = rank(findings.filter(hasRunner)).map((finding) => caseOf(scene, finding));
  if (cases.length > 0) scene.session.emit({ type: "stage", stage: "prove", detail: count(cases.length, "finding") });

  const first = await attempt(scene, lab, cases);
  const second = await attempt(
    scene,
    lab,
    first.flatMap(({ retry }) => retry ?? []),
  );
  const retried = new Map(second.map(({ finding }) => [finding.id, finding]));
  const tried = first.map(({ finding }) => {
    const again = retried.get(finding.id);
    // A second attempt that merely failed does not undo what the first one showed.
    return again && (again.patch || finding.reason !== passesUntouched) ? again : finding;
  });
  noteProofEnvs(scene.session, tried);
  return [...untestable, ...tried];
}

async function attempt(scene: Scene, lab: Lab, cases: ProofCase[]): Promise<Trial[]> {
  const anyTests = scene.snapshot.files.flatMap(({ kind, path }) => (kind === "test" ? path : [])).slice(0, 5);
  const outcomes = await scene.session.asker.ask({
    role: prover,
    subjects: cases,
    pack: (open) => packCases(scene, open, proofsInAJob),
    draft: (batch) =>
      draftCases(scene, "prove", batch, ...testingGuide(scene, batch, anyTests), ...batch.map(feedback)),
    desk: scene.desk,
  });
  const trials = cases.map(async (subject): Promise<Trial[]> => {
    const outcome = outcomes.get(subject.key);
    if (outcome && outcome.kind !== "answered") noteShortfall(scene, outcome);
    const proof =
      outcome?.kind === "answered"
        ? outcome.answer.proofs.find(({ id }) => id.trim() === subject.finding.id)
        : undefined;
    if (proof && (proof.test || proof.edits.length > 0 || !subject.earlier))
      return [await examine(scene, lab, subject, proof)];
    // With no second attempt to judge, the first one's result stands.
    if (subject.earlier) return [];
    return [
      {
        finding: unproven(
          subject.finding,
          outcome?.kind === "answered" ? "the prover sent no proof" : whyUnanswered(outcome),
        ),
      },
    ];
  });
  return (await Promise.all(trials)).flat();
}

async function examine(scene: Scene, lab: Lab, { finding, key }: ProofCase, sent: ProofAttempt): Promise<Trial> {
  const { test, edits, expectation } = sent;
  const failed = (result: Finding, reason: string, output = ""): Trial => ({
    finding: result,
    retry: { ...caseOf(scene, finding, key, sent), earlier: { attempt: sent, reason, output } },
  });
  const rejected = (reason: string, output?: string): Trial => failed(unproven(finding, reason), reason, output);

  // To a type checker, a doc comment can be code.
  const diff = test?.runner === "tsc" ? undefined : await docsOnlyDiff(scene.source, edits);
  if (diff) return { finding: { ...finding, patch: { kind: "docs", edits, diff } } };
  if (!test && sent.kind === "docs")
    return rejected("the docs patch does not apply, or changes more than docs and comments");
  if (!test) return { finding: unproven(finding, sent.obstacle || "the prover sent no test") };
  if (!expectation.trim()) return rejected("the proof does not say where the right behaviour is promised");

  const place = { file: finding.file, startLine: finding.startLine, endLine: finding.endLine };
  const run = () => lab.use((workspace) => checkProof(workspace, { test, edits }, place, scene.session.signal));
  const check = await remember(scene, ["proof", test, edits, place], run, ({ kind }) => kind === "proven");
  switch (check.kind) {
    case "proven": {
      const patch = { kind: sent.kind === "breaking" ? "breaking" : "code", edits, diff: check.diff } as const;
      return {
        finding: { ...finding, status: "proven", reason: undefined, proof: { ...check.proof, expectation }, patch },
      };
    }
    case "passes-untouched":
      return failed(
        { ...finding, status: "possible", reason: passesUntouched },
        "the failing test passes on the untouched code",
        check.output,
      );
    case "rejected":
      return rejected(check.reason, check.output);
    case "environment":
      return { finding: unproven(finding, `its test cannot run on this machine: ${check.reason}`) };
  }
}

function unproven(finding: Finding, why: string): Finding {
  return { ...finding, reason: [finding.reason, `Not proven: ${why.replace(/\.$/, "")}.`].filter(Boolean).join(" ") };
}

function testingGuide({ snapshot, graph, source }: Scene, cases: Case[], anyTests: string[]): string[] {
  const files = unique(cases.map(({ finding }) => finding.file));
  const runners = unique(
    files.flatMap((file) => runnersFor(snapshot, file).map(({ id, guidance }) => `\`${id}\`: ${guidance}`)),
  );
  const nearest = graph.testsFor(files, 11).map(({ file }) => file);
  const [model, ...others] = unique([...nearest, ...anyTests]);
  return [
    section("Runners, best first", bullets(runners)),
    model
      ? section(
          "The project's tests",
          source.show({ file: model, startLine: 1, endLine: 50 }),
          bullets(others.slice(0, 10)),
        )
      : section("The project's tests", "It has none. Put yours where a project in this language usually does."),
  ];
}

function feedback({ finding, earlier }: ProofCase): string {
  if (!earlier) return "";
  return section(
    `The first attempt at ${finding.id} failed`,
    `This is its last try. The engine ran the attempt below and did not accept it: ${earlier.reason}`,
    earlier.output && fenced(earlier.output),
    fenced(JSON.stringify(earlier.attempt, null, 1), "json"),
  );
}
