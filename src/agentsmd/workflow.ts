import type { Workflow } from "../jobs/workflow.js";
import { runAgentsmd } from "./agentsmd.js";
import type { AgentsmdResult } from "./result.js";
import { agentsmdRoles } from "./roles/index.js";
import { summaryLines } from "./summary.js";

export const workflow: Workflow<AgentsmdResult> = {
  roles: agentsmdRoles,
  resume: (repository, options, hooks) => runAgentsmd(repository, options, hooks, "resume"),
  summary: summaryLines,
};
