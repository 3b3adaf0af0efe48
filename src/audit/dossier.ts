import type { Finding, Place } from "../contract/finding.js";
import { hashOf } from "../contract/hash.js";
import { chunk, groupBy, sum, unique } from "../contract/lists.js";
import { count, listSome } from "../contract/words.js";
import { byPlace } from "../findings/rank.js";
import type { Draft, Subject } from "../jobs/asker.js";
import { fenced, section } from "../jobs/prompt.js";
import { enclosing } from "./hunt/exhibits.js";
import { capacityOf } from "./hunt/pack.js";
import type { Scene } from "./scene.js";
import { around, joinPlaces, lineAt } from "./source.js";

/** A file up to this many bytes is shown whole. */
const shownWhole = { usual: 24_000, quick: 6_000 };

/** A finding, as the skeptic, the referee and the prover are asked about it. */
export interface Case extends Subject {
  finding: Finding;
}

/** The key holds the files that the finding cites, so it is asked about again when one changes. */
export function caseOf({ source }: Scene, finding: Finding, ...also: unknown[]): Case {
  const { id, file, startLine, quote, category, title, what, promise } = finding;
  const cited = source.hashes([file, promise?.file ?? file]);
  return { finding, key: hashOf(id, file, startLine, quote, category, title, what, cited, also) };
}

/** Findings in the same file share a job, so that its code is read once. Jobs keep the order of their first case. */
export function packCases<C extends Case>(scene: Scene, cases: C[], mostInAJob: number): C[][] {
  const weightOf = (group: C[]): number =>
    Math.max(
      group.length / mostInAJob,
      sum(placesOf(scene, group), (place) => scene.source.sizeOf(place)) / capacityOf(scene),
    );
  const groups = [...groupBy(cases, ({ finding }) => finding.file).values()].flatMap((inFile) => {
    const parts = Math.min(Math.ceil(weightOf(inFile)), inFile.length);
    return chunk(
      inFile.toSorted((a, b) => byPlace(a.finding, b.finding)),
      Math.ceil(inFile.length / parts),
      () => 1,
    );
  });
  // The slack absorbs rounding, so that ten tenths fit in one job.
  return chunk(groups, 1.000001, weightOf).map((batch) => batch.flat());
}

/** Shows the structured findings and their code, and nothing of any role's reasoning. */
export function draftCases(scene: Scene, verb: string, cases: Case[], ...more: string[]): Draft {
  const findings = cases.map(({ finding }) => finding);
  const files = unique(findings.map(({ file }) => file));
  const shown = findings.map(
    ({ id, file, startLine, endLine, quote, category, severity, title, what, why, fix, promise, example }) => ({
      id,
      file,
      startLine,
      endLine,
      quote,
      category,
      severity,
      title,
      what,
      why,
      fix,
      promise,
      example,
    }),
  );
  return {
    label: `${verb} ${count(findings.length, "finding")} in ${listSome(files, 2)}`,
    files: scene.source.hashes(files),
    findings,
    sections: [
      section("The code", ...placesOf(scene, cases).map((place) => scene.source.show(place))),
      section("The findings", fenced(JSON.stringify(shown, null, 1), "json")),
      ...more,
    ],
  };
}

function placesOf(scene: Scene, cases: Case[]): Place[] {
  const { source, jobSize, depth } = scene;
  const longestWhole = Math.min(shownWhole[depth === "quick" ? "quick" : "usual"], jobSize / 2);
  return joinPlaces(
    cases.flatMap(({ finding }) => {
      const { file, promise } = finding;
      const isShort = (source.file(file)?.bytes ?? 0) <= longestWhole;
      const code = isShort
        ? [source.whole(file)]
        : [enclosing(scene, finding, 40), around(finding, 15), { file, startLine: 1, endLine: 25 }];
      return promise?.file && promise.line
        ? [...code, around(lineAt({ file: promise.file, line: promise.line }), 8)]
        : code;
    }),
  );
}
