import { runAudit } from "./audit/audit.js";
import { auditRoles } from "./audit/roles/index.js";
import { UsageError } from "./contract/errors.js";
import type { Job } from "./contract/job.js";
import { defined, type RunHooks, type RunOptions, runOptionsSchema, validate } from "./contract/options.js";
import type { AuditResult } from "./contract/result.js";
import { runFix } from "./fix/fix.js";
import { fixer } from "./fix/fixer.js";
import { foldersAt } from "./jobs/folders.js";
import { pendingJobs, storeAnswer, storeFailure } from "./jobs/host.js";
import type { Role } from "./jobs/role.js";
import { loadRecord } from "./jobs/run-record.js";
import type { Repository } from "./repo/types.js";

interface Workflow {
  roles: Role[];
  /** `options` are those that the workflow saved when it started. */
  resume(repository: Repository, options: RunOptions, hooks: RunHooks): Promise<AuditResult>;
}

const workflows: Record<string, Workflow> = {
  audit: { roles: auditRoles, resume: (repository, options, hooks) => runAudit(repository, options, hooks, "resume") },
  fix: { roles: [fixer], resume: (repository, options, hooks) => runFix(repository, options, hooks, "resume") },
};

/** Goes on with the repository's unfinished run, on its snapshot and within its limits. Options given here replace its own. */
export async function resume({
  onEvent,
  signal,
  confirm,
  cwd,
  ...changes
}: RunOptions & RunHooks = {}): Promise<AuditResult> {
  const { repository, folders } = await foldersAt(cwd);
  const record = loadRecord(folders);
  const workflow = record && record.status !== "complete" ? workflows[record.workflow] : undefined;
  if (!record || !workflow) {
    throw new UsageError(
      record ? "The last run has finished; there is nothing to resume." : "There is no run to resume here.",
      "Start one with `redhanded audit`.",
    );
  }
  const given = validate(runOptionsSchema, defined(changes), "An option", "See `redhanded resume --help`.");
  return workflow.resume(repository, { ...record.options, ...given }, { onEvent, signal, confirm });
}

/** The jobs that wait for the host's answers. */
export async function jobs({ cwd }: { cwd?: string } = {}): Promise<Job[]> {
  return pendingJobs((await foldersAt(cwd)).folders);
}

/** Validates and stores the host's reply to a job. Returns the faults of any items in it that were set aside. */
export async function answer(id: string, reply: string, { cwd }: { cwd?: string } = {}): Promise<string[]> {
  const roles = Object.values(workflows).flatMap((workflow) => workflow.roles);
  return storeAnswer((await foldersAt(cwd)).folders, roles, id, reply);
}

/** Records that the host cannot answer a job, so that the run goes on without it. */
export async function failJob(id: string, reason: string, { cwd }: { cwd?: string } = {}): Promise<void> {
  storeFailure((await foldersAt(cwd)).folders, id, reason);
}
