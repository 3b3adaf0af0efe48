import { z } from "zod";
import { limitsSchema } from "../contract/config.js";
import { UsageError } from "../contract/errors.js";
import { defined, type RunHooks, runOptionsSchema, validate } from "../contract/options.js";
import { depths } from "../contract/result.js";
import { envModes } from "../environment/types.js";

const text = z.string().min(1).optional();
type Hooks = Pick<RunHooks, "onEvent" | "signal">;

const serverSchema = z.strictObject({
  /** `host:port`. Defaults to TEMPORAL_ADDRESS. */
  temporal: text,
  /** Defaults to TEMPORAL_NAMESPACE, then `default`. */
  namespace: text,
  taskQueue: text,
  /** Defaults to TEMPORAL_API_KEY. */
  apiKey: text,
  /** On by default with an API key or any of the `tls…` options. */
  tls: z.boolean().optional(),
  /** Paths of PEM files. */
  tlsCa: text,
  tlsCert: text,
  tlsKey: text,
  tlsServerName: text,
});

const { agent, agentCommand, model, effort, unsandboxed } = runOptionsSchema.shape;

/** All of an audit's settings that travel to the workers. None may name a program, an endpoint or a credential. */
export const sharedSchema = z.object({
  agent,
  model,
  effort,
  depth: z.enum(depths).optional(),
  prove: z.boolean().optional(),
  env: z.enum(envModes).optional(),
});

export const workerSchema = serverSchema.extend({
  agent,
  agentCommand,
  model,
  effort,
  unsandboxed,
  /** Jobs in flight on this worker. */
  concurrency: z.int().positive().optional(),
});

export const fleetAuditSchema = serverSchema.extend({
  ...sharedSchema.shape,
  ...limitsSchema.shape,
  /** Git URLs and paths. */
  repos: z.array(z.string().trim().min(1)),
  /** What relative paths start from. */
  cwd: text,
  /** The folder for the reports. */
  out: text,
  /** Jobs handed to Temporal at once. It refuses more than 2,000 pending activities, replays included. */
  concurrency: z.int().positive().max(1500).optional(),
  /** The rate limit of all workers together. The server keeps it for later audits too; 0 lifts it. */
  jobsPerMinute: z.number().nonnegative().optional(),
});

export const fleetControlSchema = serverSchema.extend({ id: text });

export type ServerOptions = z.infer<typeof serverSchema>;
export type SharedSettings = z.infer<typeof sharedSchema>;
export type WorkerSettings = z.infer<typeof workerSchema>;
export type FleetAuditSettings = z.infer<typeof fleetAuditSchema>;
export type FleetControlOptions = z.infer<typeof fleetControlSchema>;
export type FleetWorkerOptions = WorkerSettings & Hooks;
export type FleetAuditOptions = FleetAuditSettings & Hooks;

export function checked<Schema extends z.ZodType>(
  schema: Schema,
  options: { temporal?: string; agent?: string },
  command: string,
): z.output<Schema> {
  if (options.agent === "host") throw hostRefused();
  return validate(schema, defined(options), "An option", `See \`redhanded ${command} --help\`.`);
}

export function hostRefused(): UsageError {
  return new UsageError("The host agent cannot answer a fleet's jobs.", "Choose another with --agent.");
}
