import type { Workflow } from "../jobs/workflow.js";
import { summaryLines } from "../report/terminal.js";
import { runFix } from "./fix.js";
import { fixer } from "./fixer.js";
import { fixSummaryLines } from "./report.js";
import type { FixResult } from "./result.js";

export const workflow: Workflow<FixResult> = {
  roles: [fixer],
  resume: (repository, options, hooks) => runFix(repository, options, hooks, "resume"),
  summary: (result) => (result.fix ? fixSummaryLines(result) : summaryLines(result)),
};
