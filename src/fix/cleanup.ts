import { rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { scopeOf } from "../audit/audit.js";
import { messageOf, UsageError } from "../contract/errors.js";
import { defined, type RunHooks, validate } from "../contract/options.js";
import type { RunStatus } from "../contract/result.js";
import { listSome } from "../contract/words.js";
import { envOf } from "../environment/types.js";
import { ledgerPath, readLedger } from "../findings/ledger.js";
import { type Folders, foldersAt } from "../jobs/folders.js";
import { acquireLock } from "../jobs/lock.js";
import { loadRecord, snapshotsDir } from "../jobs/run-record.js";
import { type Session, withSession } from "../jobs/session.js";
import { loadConfig } from "../repo/config.js";
import { git } from "../repo/git.js";
import { pathsChanged, resolveCommit } from "../repo/refs.js";
import { takeSnapshot } from "../repo/snapshot.js";
import type { Repository } from "../repo/types.js";
import { takeBaseline } from "./baseline.js";
import { trailerId } from "./commits.js";
import { requireSandbox } from "./fix.js";
import {
  checkoutOf,
  commitsBetween,
  type FixBranch,
  filteredPaths,
  fixBranches,
  isAncestor,
  operationInProgress,
  requireHead,
} from "./git-reads.js";
import { deleteBranch, fastForward, integrationsBranchPrefix } from "./git-writes.js";
import { regressionsOf } from "./regressions.js";
import { Worktree } from "./worktree.js";

const abandonedMs = 7 * 24 * 60 * 60 * 1000;

const optionsSchema = z.strictObject({
  cwd: z.string().optional(),
  /** The local branch that fixes belong in. */
  into: z.string().min(1),
  /** For the newest fix branch, or for `branch`, which may also be one that `integrations` made. */
  policy: z.enum(["merge", "keep", "discard"]).default("keep"),
  branch: z.string().min(1).optional(),
  /** Delete the fix branches whose last commit is over seven days old. */
  prune: z.boolean().optional(),
  unsandboxed: z.boolean().optional(),
});
export type CleanupOptions = z.input<typeof optionsSchema> & RunHooks;
type Settings = z.output<typeof optionsSchema>;

export interface CleanupResult {
  schemaVersion: 1;
  /** `partial` when a branch could not be merged or deleted as asked. */
  status: RunStatus;
  /** `git branch <name> <tip>` brings a deleted one back. */
  branches: { name: string; tip: string; outcome: Outcome; reason?: string }[];
}
type Outcome = "merged" | "kept" | "discarded" | "abandoned" | "pruned" | "refused";

/** Merges, keeps or discards a fix branch, and lists or prunes abandoned ones. It touches no other branch but `into`. */
export async function cleanup({ onEvent, signal, confirm, ...options }: CleanupOptions): Promise<CleanupResult> {
  const settings = validate(optionsSchema, defined(options), "An option", "See `redhanded cleanup --help`.");
  const { repository, folders } = await foldersAt(settings.cwd);
  const { root } = repository;
  await requireHead(repository, "cleanup");
  const locals = await git(root, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
  if (!locals.split("\n").includes(settings.into))
    throw new UsageError(`There is no local branch named ${settings.into}.`, "See `git branch`.");
  const isOther = ({ name }: FixBranch): boolean => name !== settings.into;
  const fixes = (await fixBranches(root)).filter(isOther);
  const all = [...fixes, ...(await fixBranches(root, integrationsBranchPrefix)).filter(isOther)];
  const chosen = settings.branch ? all.find(({ name }) => name === settings.branch) : fixes.at(-1);
  if (settings.branch && !chosen)
    throw new UsageError(`${settings.branch} is not a fix branch here.`, "See `git branch --list 'redhanded/*'`.");

  const isMerging = chosen && settings.policy === "merge";
  const refusal = isMerging
    ? await merge(repository, folders, chosen, settings, { onEvent, signal, confirm })
    : undefined;
  const release = acquireLock(join(folders.cache, "lock"));
  try {
    const branches: CleanupResult["branches"] = [];
    for (const branch of all) {
      const isChosen = branch === chosen;
      const fate =
        isChosen && refusal
          ? { outcome: "refused" as const, reason: refusal }
          : await settle(root, branch, isChosen, settings);
      branches.push({ name: branch.name, tip: branch.tip, ...fate });
    }
    return {
      schemaVersion: 1,
      status: branches.some(({ outcome }) => outcome === "refused") ? "partial" : "complete",
      branches,
    };
  } finally {
    release();
  }
}

async function settle(
  root: string,
  branch: FixBranch,
  isChosen: boolean,
  { into, policy, prune }: Settings,
): Promise<{ outcome: Outcome; reason?: string }> {
  const isAbandoned = Date.now() - branch.committedAt > abandonedMs;
  if (!isChosen && branch.name.startsWith(integrationsBranchPrefix))
    return { outcome: "kept", reason: "A branch of `integrations` is deleted only when it is named." };
  let outcome: Outcome;
  if (policy === "merge" && (await isAncestor(root, branch.tip, `refs/heads/${into}`))) outcome = "merged";
  else if (isChosen && policy === "discard") outcome = "discarded";
  else if (isAbandoned && prune) outcome = "pruned";
  else return { outcome: isAbandoned ? "abandoned" : "kept" };
  const checkout = await checkoutOf(root, branch.name);
  if (checkout) return { outcome: "refused", reason: `It is checked out in ${checkout}, so it was not deleted.` };
  await deleteBranch(root, branch.name, branch.tip);
  return { outcome };
}

/** Returns why it did not. The merge is made and checked in our worktree; only then does `into` move, and only forward. */
async function merge(
  repository: Repository,
  folders: Folders,
  branch: FixBranch,
  { into, unsandboxed }: Settings,
  hooks: RunHooks,
): Promise<string | undefined> {
  const { root } = repository;
  const from = (await resolveCommit(root, `refs/heads/${into}`)) ?? "";
  const commits = await commitsBetween(root, from, branch.tip);
  if (commits.length === 0) return undefined;
  if (commits.some(({ id }) => !id)) return `It would bring ${into} commits that fix did not make and verify.`;
  const last = loadRecord(folders);
  if (last?.workflow !== "cleanup" && (last?.status === "waiting" || last?.status === "running"))
    return `The last ${last.workflow} has not finished. Run \`redhanded resume\` first.`;
  const env = last && envOf(last.options);
  if (env !== "container") await requireSandbox("cleanup", unsandboxed);

  const config = loadConfig(root, hooks.onEvent);
  const options = { agent: "none", unsandboxed, env } as const;
  const ids = new Set(commits.map(({ id }) => id));
  // The check saves nothing and has a cache of its own, so that a run which a limit stopped can still be resumed.
  const own = { ...folders, cache: join(folders.cache, "cleanup") };
  const clear = (): void => rmSync(own.cache, { recursive: true, force: true });
  const snapshot = () => {
    clear();
    return takeSnapshot(repository, scopeOf(repository, config, {}), snapshotsDir(own));
  };
  const request = { workflow: "cleanup", repository, config, options, hooks, mode: "dry-run" } as const;
  const { refusal } = await withSession({ ...request, takeSnapshot: snapshot }, async (session) => ({
    status: "complete",
    refusal: await Worktree.at({ ...session, folders: own }, from, (worktree) =>
      mergeChecked(session, worktree, { branch, into, from, ids }),
    ).finally(clear),
  }));
  return refusal;
}

async function mergeChecked(
  { repository: { root }, folders, emit }: Session,
  worktree: Worktree,
  { branch, into, from, ids }: { branch: FixBranch; into: string; from: string; ids: Set<string | undefined> },
): Promise<string | undefined> {
  emit({ type: "stage", stage: "baseline" });
  const before = worktree.tip;
  const baseline = await takeBaseline(before);
  const to = await worktree.merge(branch.tip, `Merge ${branch.name}`);
  if (!to) return `It does not merge into ${into} without conflicts.`;
  const files = await pathsChanged(root, from, to);
  const filtered = await filteredPaths(worktree.dir, files);
  if (filtered.length > 0) return `Git stores ${listSome(filtered)} through a filter, and redhanded runs none.`;

  emit({ type: "stage", stage: "check the merge" });
  const frozen = readLedger(ledgerPath(folders.state), () => {}).flatMap((finding) =>
    finding.proof && ids.has(trailerId(finding)) ? finding.proof.test : [],
  );
  const regressions = await regressionsOf({ before, after: worktree.tip, baseline, files, frozen });
  if (regressions.length > 0)
    return `Merged into ${into}, ${listSome(
      regressions.map(({ what }) => what),
      3,
    )}.`;

  const checkedOutIn = await checkoutOf(root, into);
  const operation = await operationInProgress(checkedOutIn ?? root);
  if (operation) return `A ${operation} is in progress.`;
  return fastForward(root, { branch: into, from, to, checkedOutIn }).then(() => undefined, messageOf);
}
