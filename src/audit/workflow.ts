import { sum } from "../contract/lists.js";
import type { AuditResult, PlannedJob } from "../contract/result.js";
import { count } from "../contract/words.js";
import type { Workflow } from "../jobs/workflow.js";
import { summaryLines } from "../report/terminal.js";
import { runAudit } from "./audit.js";
import { auditRoles } from "./roles/index.js";

export const workflow: Workflow<AuditResult> = {
  roles: auditRoles,
  resume: (repository, options, hooks) => runAudit(repository, options, hooks, "resume"),
  summary: (result) => (result.plan ? planLines(result.plan, result.usage.cachedJobs) : summaryLines(result)),
};

function planLines(plan: PlannedJob[], cached: number): string[] {
  const tokens = (amount: number): string => amount.toLocaleString("en-US");
  return [
    ...plan.map(
      ({ role, label, files, estimatedTokens }) =>
        `${role.padEnd(8)} ${tokens(estimatedTokens).padStart(8)} tokens  ${count(files.length, "file").padStart(9)}  ${label}`,
    ),
    `${count(plan.length, "job")}, with an estimated ${tokens(sum(plan, (job) => job.estimatedTokens))} tokens of prompts; ${count(cached, "earlier answer")} would be reused.`,
    "What the model then reads and writes comes on top, as do the jobs that verify its findings. Nothing was spent.",
  ];
}
