import { groupBy, sum } from "../contract/lists.js";
import type { AuditResult, PlannedJob } from "../contract/result.js";
import { count } from "../contract/words.js";
import type { Workflow } from "../jobs/workflow.js";
import { summaryLines } from "../report/terminal.js";
import { runAudit } from "./audit.js";
import { auditRoles } from "./roles/index.js";

const mostJobsListed = 30;

export const workflow: Workflow<AuditResult> = {
  roles: auditRoles,
  resume: (repository, options, hooks) => runAudit(repository, options, hooks, "resume"),
  summary: (result) => (result.plan ? planLines(result.plan, result.usage.cachedJobs) : summaryLines(result)),
};

function planLines(plan: PlannedJob[], cached: number): string[] {
  const tokens = (jobs: PlannedJob[]): string => sum(jobs, (job) => job.estimatedTokens).toLocaleString("en-US");
  const row = (role: string, jobs: PlannedJob[], covered: string): string =>
    `${role.padEnd(8)} ${tokens(jobs).padStart(11)} tokens  ${covered.padStart(10)}`;
  const unlisted = plan.length - mostJobsListed;
  const totals = [...groupBy(plan, (job) => job.role)].map(([role, jobs]) =>
    row(role, jobs, count(jobs.length, "job")),
  );
  return [
    ...plan
      .slice(0, mostJobsListed)
      .map((job) => `${row(job.role, [job], count(job.files.length, "file"))}  ${job.label}`),
    ...(unlisted > 0 ? [`…and ${count(unlisted, "more job")}; --json lists them all.`] : []),
    ...(totals.length > 0 ? ["", "In all:", ...totals, ""] : []),
    `${count(plan.length, "job")}, with an estimated ${tokens(plan)} tokens of prompts; ${count(cached, "earlier answer")} would be reused.`,
    "What the model then reads and writes comes on top, as do the jobs that verify its findings. Nothing was spent.",
  ];
}
