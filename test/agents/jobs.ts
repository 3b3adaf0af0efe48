import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { JobContext } from "../../src/agents/types.js";
import type { Job } from "../../src/contract/job.js";
import { makeFolder, projectRoot } from "../support/folders.js";

const answer = z.object({ findings: z.array(z.object({ title: z.string(), note: z.string().nullish() })) });
export const goodAnswer = '{"findings":[{"title":"Off by one"}]}';

export function makeJob(changes: Partial<Job> = {}): Job {
  const schema = z.toJSONSchema(answer, { target: "draft-7", io: "input" });
  const job = { id: "job-1", role: "hunter", prompt: "Find the bugs.", files: [], findings: [] };
  return { ...job, tier: "strong", schema, cwd: makeFolder(), ...changes };
}

export function makeContext(changes: Partial<JobContext> = {}): JobContext {
  return { signal: new AbortController().signal, tools: [], ...changes };
}

export function toolServer(reportFile: string): JobContext["toolServer"] {
  const script = join(projectRoot, "test/agents/tool-server.mjs");
  return { command: process.execPath, args: [script, reportFile], env: { SHOUT_END: "!" } };
}

/** Replaces this process's whole environment until the test ends. */
export function useEnvironment(env: Record<string, string>) {
  const before = { ...process.env };
  const replace = (next: NodeJS.ProcessEnv) => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, next);
  };
  replace({ TEST_SCRATCH: before.TEST_SCRATCH, ...env });
  onTestFinished(() => replace(before));
}

/** A process that has ended but has not been reaped does not count. */
export function isRunning(pid: number): boolean {
  const { stdout, error } = spawnSync("/bin/ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" });
  if (error) throw error;
  return /^[^Z]/.test(stdout.trim());
}
