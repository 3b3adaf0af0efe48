import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../contract/errors.js";
import { hashOf } from "../contract/hash.js";
import { validate } from "../contract/options.js";
import { listSome } from "../contract/words.js";
import { type Decision, passGate } from "../jobs/gates.js";
import type { Session } from "../jobs/session.js";
import { readJsonFile } from "../repo/json-file.js";
import { safeRelativePath } from "../repo/paths.js";
import { readStored, writeStored } from "../repo/stored.js";
import { globMatcher } from "../repo/tiers.js";
import { commandSchema, mentions } from "./command.js";
import type { CellId } from "./matrix/types.js";

export const profileFile = "redhanded.integrations.json";

const id = z.string().trim().min(1, "must not be empty");
const path = id
  .max(4096, { abort: true })
  .refine((text) => safeRelativePath(text) !== undefined, "must be a path inside the repository")
  .transform((text) => text.replaceAll("\\", "/"));
const glob = path.refine((text) => !text.startsWith("!"), "cannot be negated; list it under `forbidden`");
const forCell = commandSchema.refine(
  (command) => mentions(command, "host") && mentions(command, "scenario"),
  "must use {host} and {scenario}, or as shell text $REDHANDED_HOST and $REDHANDED_SCENARIO",
);

const fenceSchema = z.strictObject({
  allowed: z
    .array(glob)
    .min(1, "must name the host's own files")
    .refine((globs) => !globMatcher(globs)("any/file/whatever"), "would allow every file"),
  forbidden: z.array(glob),
  shared: z.array(glob),
});

export const profileSchema = z
  .strictObject({
    version: z.literal(1).default(1),
    commands: z.strictObject({
      full: commandSchema,
      cell: forCell,
      rebake: forCell,
      fingerprint: commandSchema.optional(),
    }),
    results: path,
    matrixAdapter: commandSchema.optional(),
    scenarioIs: z.enum(["file", "test"]).default("file"),
    goldens: path,
    failureImages: path,
    referenceHost: id,
    underDev: z.array(id).default([]),
    unsupported: z.record(id, z.array(id)).default({}),
    fences: z.record(id, fenceSchema),
    concurrency: z.int().positive().default(1),
    timeoutMinutes: z.number().positive().max(1440).default(60),
  })
  .superRefine(({ referenceHost, underDev, unsupported, fences }, context) => {
    const fault = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    if (underDev.includes(referenceHost)) fault("underDev", "cannot hold the reference host");
    if (!Object.hasOwn(fences, referenceHost)) fault("fences", `has none for the reference host, ${referenceHost}`);
    for (const host of Object.keys(unsupported))
      if (!Object.hasOwn(fences, host)) fault("unsupported", `names ${host}, which has no fence`);
  });

export type Profile = z.output<typeof profileSchema>;

/** Undefined where the repository has none. One that is incomplete is a `UsageError`. */
export function readProfile(root: string): Profile | undefined {
  const file = join(root, profileFile);
  if (!existsSync(file)) return undefined;
  const value = readJsonFile(file) ?? {};
  return validate(profileSchema, value, profileFile, "Complete it; docs/integrations.md describes each key.");
}

export function requireProfile(root: string): Profile {
  const profile = readProfile(root);
  if (profile) return profile;
  throw new UsageError(
    `There is no ${profileFile} in ${root}.`,
    "Draft one with `redhanded integrations init`. To cluster a result without one, use --from-matrix <file> --no-regen --triage-only.",
  );
}

/** An unfinished host is never repaired, so it needs none. */
export function requireFences({ fences, underDev }: Profile, hosts: string[]): void {
  const unfenced = hosts.filter((host) => !Object.hasOwn(fences, host) && !underDev.includes(host));
  if (unfenced.length === 0) return;
  throw new UsageError(
    `${profileFile} is incomplete: it has no fence for ${listSome(unfenced)}.`,
    "Add one under `fences`, or list the host under `underDev`.",
  );
}

/** A fence that allows every file with an ending will do for a triage, but confines no repair. */
export function requireNarrowFences({ fences }: Profile, hosts: string[]): void {
  const open = Object.entries(fences)
    .filter(([host, { allowed }]) => hosts.includes(host) && globMatcher(allowed)("any/file/what.ever"))
    .map(([host]) => host);
  if (open.length === 0) return;
  throw new UsageError(
    `The fence of ${listSome(open)} in ${profileFile} would allow every file.`,
    "To repair a host, list only its own files under `allowed`.",
  );
}

/** Why a cell is not expected to pass, if the profile says so. */
export function excuseFor(profile: Profile | undefined, { host, scenario }: CellId): string | undefined {
  if (profile?.underDev.includes(host)) return "The profile lists the host as unfinished.";
  const isKnown = profile && Object.hasOwn(profile.unsupported, host) && profile.unsupported[host]?.includes(scenario);
  return isKnown ? "The profile lists the scenario as one that the host does not support." : undefined;
}

/** The PROFILE gate. A yes holds until the profile changes, and is kept where the repository cannot forge it. */
export async function confirmProfile(session: Session, profile: Profile): Promise<Decision["verdict"] | undefined> {
  const record = join(session.folders.cache, "integrations-profile.json");
  const hash = hashOf(profile);
  if (readStored<{ hash: string }>(record, 1)?.hash === hash) return "approved";
  const decision = await passGate(session, {
    name: "PROFILE",
    shown: `${profileFile}\n${formatProfile(profile)}`,
    question: "May its commands be run, and may repairs edit the files that its fences allow?",
  });
  if (decision?.verdict === "approved") writeStored(record, 1, { hash, via: decision.via });
  return decision?.verdict;
}

/** JSON with each list on one line. */
export function formatProfile(profile: object): string {
  return JSON.stringify(profile, null, 2).replace(/\[\n[\s\S]*?\n *\]/g, (list) =>
    list.replace(/,\n */g, ", ").replace(/\n */g, ""),
  );
}
