import type { RunHooks, RunOptions } from "../contract/options.js";
import type { RunResult } from "../contract/result.js";
import type { Repository } from "../repo/types.js";
import type { Role } from "./role.js";

/** What `resume`, `answer` and a terminal need to know of a workflow. */
export interface Workflow<Result extends RunResult = RunResult> {
  roles: Role[];
  /** `options` are those that the workflow saved when it started. */
  resume(repository: Repository, options: RunOptions, hooks: RunHooks): Promise<Result>;
  /** What a terminal shows of a result that does not wait. */
  summary(result: Result): string[];
}
