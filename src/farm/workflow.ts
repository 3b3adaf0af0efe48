import type { Workflow } from "../jobs/workflow.js";
import { runFarm } from "./farm.js";
import { type FarmResult, farmSummaryLines } from "./result.js";
import { assessor } from "./security.js";

export const workflow: Workflow<FarmResult> = {
  roles: [assessor],
  resume: (_home, options, hooks) => runFarm(options, hooks, "resume"),
  summary: farmSummaryLines,
};
