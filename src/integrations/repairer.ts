import { posix } from "node:path";
import { z } from "zod";
import { prompts } from "../audit/roles/prompts.js";
import type { Edit } from "../contract/finding.js";
import { editSchema } from "../contract/finding-schema.js";
import { hashOf } from "../contract/hash.js";
import { unique } from "../contract/lists.js";
import { listSome } from "../contract/words.js";
import type { Stage } from "../fix/worktree.js";
import type { Draft } from "../jobs/asker.js";
import { bullets, fenced, section } from "../jobs/prompt.js";
import { extra, type Role } from "../jobs/role.js";
import { fenceFor } from "./fence.js";
import { leadsOf } from "./leads.js";
import { presentable } from "./ledger.js";
import { scenarioOfFile } from "./matrix/assemble.js";
import { failuresOf, hostsOf, keyOf, nameOf } from "./matrix/types.js";
import type { Profile } from "./profile.js";
import type { Cluster } from "./result.js";
import type { Results } from "./runner.js";
import { imagesOf } from "./shots.js";

const mostErrors = 4;
const mostListed = 80;

export const repairer = {
  name: "repairer",
  tier: "strong",
  instructions: [new URL("./repairer.md", import.meta.url), ...prompts("ground-rules")],
  answer: z.object({ summary: z.string(), edits: z.array(editSchema), needsHuman: extra(z.boolean()) }),
} satisfies Role;

/** A cluster, and the patches that have failed for it. */
export interface Brief {
  cluster: Cluster;
  failures: { edits: Edit[]; reason: string }[];
}

export interface Setting {
  stage: Stage;
  profile: Profile;
  baseline: Results;
  /** The folder of the baseline's images. */
  album: string;
}

/** Output holds timings, so of a failed attempt only its edits count. */
export function keyOfBrief({ stage, profile }: Setting, { cluster, failures }: Brief): string {
  return hashOf(
    stage.snapshot.id,
    profile.fences,
    cluster.signature,
    cluster.cells,
    failures.map(({ edits }) => edits),
  );
}

export function draftRepair(setting: Setting, { cluster, failures }: Brief): Draft {
  const { stage, profile, baseline, album } = setting;
  const hosts = hostsOf(cluster.cells);
  const scenarios = new Set(cluster.cells.map(({ scenario }) => scenario));
  const members = new Set(cluster.cells.map(keyOf));
  const cells = baseline.matrix.cells.filter((cell) => members.has(keyOf(cell)));
  const errors = cells.flatMap((cell) => failuresOf(cell).map((test) => ({ cell, test }))).slice(0, mostErrors);
  const passing = baseline.matrix.cells.filter(({ scenario, status }) => scenarios.has(scenario) && status === "pass");
  const shot = cells.flatMap((cell) => baseline.shots[keyOf(cell)] ?? []).find((each) => each !== null);

  const standing = fenceFor(profile, hosts, baseline.matrix.cells);
  const paths = stage.snapshot.files.map(({ path }) => path);
  const own = paths.filter((path) => standing(path) === "allowed");
  const shared = paths.filter((path) => standing(path) === "shared");
  const tests = stage.snapshot.files
    .filter(({ kind, path }) => kind === "test" && isNamedAfter(path, scenarios))
    .flatMap(({ path }) => [path, ...stage.graph.imports(path).map(({ target }) => target)]);
  const leads = [hosts, [profile.referenceHost]].flatMap((some) => leadsOf(stage, profile, some));
  const shown = fitting(stage, unique([...tests.slice(0, 4), ...leads, ...shared]));

  return {
    label: cluster.id,
    files: stage.source.hashes(shown.filter((file) => standing(file) === "allowed")),
    images: shot ? imagesOf(shot).map((name) => posix.join(album, name)) : undefined,
    sections: [
      section(
        "The failing cells",
        listSome(cluster.cells.map(nameOf), mostListed),
        `The reference host is ${profile.referenceHost}. These cells of the same scenarios pass: ${listSome(passing.map(nameOf), 30) || "none"}.`,
        ...errors.map(({ cell, test }) => fenced(`${nameOf(cell)}: ${test.name}\n\n${presentable(test.errors)}`)),
        shot && `The golden is ${shot.before}, and the failing screenshot ${shot.after}. ${cluster.reason}`,
      ),
      section("The files that you may edit", listed(own) || "None."),
      section("Shared files, which only a person may change", listed(shared)),
      section("The code", ...shown.map((file) => stage.source.show(stage.source.whole(file)))),
      ...failures.map(({ edits, reason }, index) =>
        section(`Attempt ${index + 1} failed`, fenced(reason), fenced(JSON.stringify(edits, null, 1), "json")),
      ),
    ],
  };
}

function isNamedAfter(path: string, scenarios: Set<string>): boolean {
  const parts = scenarioOfFile(path).split("/");
  return parts.some((_, index) => scenarios.has(parts.slice(index).join("/")));
}

/** The first of these files that fit in a job, with room left for its errors. */
function fitting({ source, jobSize }: Stage, files: string[]): string[] {
  let room = jobSize * 0.7;
  return files.filter((file) => {
    if ((source.file(file)?.bytes ?? Infinity) > room) return false;
    room -= source.sizeOf(source.whole(file));
    return true;
  });
}

function listed(files: string[]): string {
  const rest = files.length > mostListed ? [`and ${files.length - mostListed} more in the same folders`] : [];
  return bullets([...files.slice(0, mostListed), ...rest]);
}
