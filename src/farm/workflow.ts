import type { Workflow } from "../jobs/workflow.js";
import { runFarm } from "./farm.js";
import { originOf } from "./options.js";
import { type FarmResult, farmSummaryLines } from "./result.js";
import { assessor } from "./security.js";

export const workflow: Workflow<FarmResult> = {
  roles: [assessor],
  resume: (_home, options, hooks) => {
    // `resume` falls back on the farm from any folder, so the user may be expecting another run.
    const origin = originOf(options);
    const source = origin.kind === "search" ? origin.words || "all of GitHub" : origin.repository;
    hooks.onEvent?.({ type: "notice", level: "info", message: `Resuming the farm's unfinished run, on ${source}.` });
    return runFarm(options, hooks, "resume");
  },
  summary: farmSummaryLines,
};
