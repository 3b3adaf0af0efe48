import { workflow as agentsmd } from "./agentsmd/workflow.js";
import { workflow as audit } from "./audit/workflow.js";
import { UsageError } from "./contract/errors.js";
import type { Job } from "./contract/job.js";
import { defined, type RunHooks, type RunOptions, runOptionsSchema, validate } from "./contract/options.js";
import type { AuditResult, RunResult } from "./contract/result.js";
import { workflow as farm } from "./farm/workflow.js";
import { workflow as fix } from "./fix/workflow.js";
import { workflow as integrations } from "./integrations/workflow.js";
import { runAt } from "./jobs/folders.js";
import { pendingJobs, storeAnswer, storeFailure } from "./jobs/host.js";
import { loadRecord } from "./jobs/run-record.js";
import type { Workflow } from "./jobs/workflow.js";

const workflows: Record<string, Workflow> = { audit, fix, farm, agentsmd, integrations };

/**
 * Goes on with the repository's unfinished run, or else the farm's, on its snapshot and within its limits.
 * Options given here replace its own. The result is that of the workflow that was started; name its type
 * where that is not `audit` or `fix`.
 */
export async function resume<Result extends RunResult = AuditResult>({
  onEvent,
  signal,
  confirm,
  cwd,
  ...changes
}: RunOptions & RunHooks = {}): Promise<Result> {
  const { repository, folders } = await runAt(cwd);
  const record = loadRecord(folders);
  if (!record || record.status === "complete") {
    throw new UsageError(
      record ? "The last run has finished; there is nothing to resume." : "There is no run to resume here.",
      "Start one with `redhanded audit`.",
    );
  }
  const workflow = workflows[record.workflow];
  if (!workflow)
    throw new UsageError(`An unfinished ${record.workflow} cannot be resumed.`, "Run the same command again.");
  const given = validate(runOptionsSchema, defined(changes), "An option", "See `redhanded resume --help`.");
  const options: RunOptions = { ...record.options, ...(given.agentCommand && { agent: "command" }), ...given };
  return workflow.resume(repository, options, { onEvent, signal, confirm }) as Promise<Result>;
}

/** What a terminal shows of the named workflow's result. */
export function summaryOf(name: string | undefined, result: RunResult): string[] {
  return (workflows[name ?? "audit"] ?? audit).summary(result as AuditResult);
}

/** The jobs that wait for the host's answers. */
export async function jobs({ cwd }: { cwd?: string } = {}): Promise<Job[]> {
  return pendingJobs((await runAt(cwd)).folders);
}

/** Validates and stores the host's reply to a job. Returns the faults of any items in it that were set aside. */
export async function answer(id: string, reply: string, { cwd }: { cwd?: string } = {}): Promise<string[]> {
  const roles = Object.values(workflows).flatMap((workflow) => workflow.roles);
  return storeAnswer((await runAt(cwd)).folders, roles, id, reply);
}

/** Records that the host cannot answer a job, so that the run goes on without it. */
export async function failJob(id: string, reason: string, { cwd }: { cwd?: string } = {}): Promise<void> {
  storeFailure((await runAt(cwd)).folders, id, reason);
}
