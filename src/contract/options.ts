import { z } from "zod";
import { limitsSchema } from "./config.js";
import { UsageError } from "./errors.js";
import type { Emit } from "./events.js";
import { agentNames } from "./job.js";

/** What every workflow takes. Plain data: it is saved, so that the run can be resumed. */
export const runOptionsSchema = z.strictObject({
  ...limitsSchema.shape,
  /** What relative paths start from. Defaults to the current folder. */
  cwd: z.string().optional(),
  agent: z.enum(agentNames).optional(),
  agentCommand: z.string().min(1).optional(),
  model: z.string().min(1).optional(),
  effort: z.string().min(1).optional(),
  concurrency: z.int().positive().optional(),
  /** With the `host` agent: it answers the jobs in its own context, not in fresh ones. The report says so. */
  sharedContext: z.boolean().optional(),
  /** Run foreign code even though there is no sandbox. */
  unsandboxed: z.boolean().optional(),
});
export type RunOptions = z.infer<typeof runOptionsSchema>;

/** How a caller watches and steers a run. */
export interface RunHooks {
  onEvent?: Emit;
  /** Aborting stops every child process, keeps finished answers, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Asks a person a yes-or-no question. Leave it out when there is nobody to ask. */
  confirm?: (question: string) => Promise<boolean>;
}

/** Parses `value`, or throws a `UsageError` that names each fault by its key. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  what: string,
  remedy: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UsageError(`${what} is not valid: ${describeIssues(parsed.error)}.`, remedy);
}

export function describeIssues({ issues }: z.ZodError): string {
  return issues
    .slice(0, 6)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message))
    .join("; ");
}

/** Leaves out keys whose value is undefined, so that spreading the result overrides nothing by accident. */
export function defined<T extends object>(value: T): Partial<T> {
  return Object.fromEntries(Object.entries(value).filter(([, entry]) => entry !== undefined)) as Partial<T>;
}
