import type { Workflow } from "../jobs/workflow.js";
import { repairer } from "./repairer.js";
import type { IntegrationsResult } from "./result.js";
import { runIntegrations } from "./run.js";
import { summaryLines } from "./summary.js";
import { viewer } from "./viewer.js";

export const workflow: Workflow<IntegrationsResult> = {
  roles: [viewer, repairer],
  resume: (repository, options, hooks) => runIntegrations(repository, options, hooks, "resume"),
  summary: summaryLines,
};
