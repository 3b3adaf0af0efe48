import { z } from "zod";
import type { Tool } from "../agents/types.js";
import { audit } from "../audit/audit.js";
import { auditOptionsSchema } from "../audit/options.js";
import { defineTool } from "../audit/tools.js";
import { status } from "../audit/triage.js";
import { UsageError } from "../contract/errors.js";
import { type Finding, isAtLeast, severities, statuses } from "../contract/finding.js";
import type { RunResult } from "../contract/result.js";
import { findById } from "../findings/ledger.js";
import { runAt } from "../jobs/folders.js";
import { promptPath } from "../jobs/host.js";
import { loadRecord } from "../jobs/run-record.js";
import { locateRepository } from "../repo/locate.js";
import { maskResult } from "../report/secrets.js";
import { answer, failJob, jobs, resume, summaryOf } from "../workflows.js";

const pageSize = 100;

/** The findings, and a run with `--agent host`. No tool here spends the user's money or answers a gate. */
export function hostTools(cwd: string): Tool[] {
  const findings = async (): Promise<Finding[]> => maskResult(await status({ cwd })).findings;
  const waiting = async (): Promise<object[]> => {
    const { folders } = await runAt(cwd);
    return (await jobs({ cwd })).map(({ id, role, tier, files }) => ({
      id,
      role,
      tier,
      files,
      promptFile: promptPath(folders, id),
    }));
  };
  const progress = async (result: RunResult & { report?: string }, workflow?: string): Promise<string> =>
    JSON.stringify(
      result.status === "waiting"
        ? { status: result.status, gate: result.gate, jobs: await waiting() }
        : { status: result.status, report: result.report, summary: summaryOf(workflow, result).join("\n") },
    );

  return [
    defineTool({
      name: "list_findings",
      description: `Lists the findings of earlier audits, worst first, ${pageSize} at a time.`,
      input: z.object({
        severity: z.enum(severities).optional().describe("Only this severity and above."),
        status: z.enum(statuses).optional(),
        under: z.string().optional().describe("Only files whose path starts with this."),
        offset: z.int().min(0).optional(),
      }),
      async run({ severity = "low", status: wanted, under = "", offset = 0 }) {
        const matching = (await findings()).filter(
          (finding) =>
            isAtLeast(finding.severity, severity) &&
            finding.file.startsWith(under) &&
            (wanted ?? finding.status) === finding.status,
        );
        const page = matching
          .slice(offset, offset + pageSize)
          .map(({ id, severity, status, file, startLine, title }) => ({
            id,
            severity,
            status,
            file,
            startLine,
            title,
          }));
        return JSON.stringify({ total: matching.length, findings: page });
      },
    }),
    defineTool({
      name: "get_finding",
      description: "Gives one finding in full, with its proof and patch.",
      input: z.object({ id: z.string() }),
      run: async ({ id }) => JSON.stringify(findById(await findings(), id)),
    }),
    defineTool({
      name: "start_audit",
      description:
        "Starts an audit whose jobs you answer. Give each job's prompt to a fresh context, store each reply with answer_job, then call resume.",
      input: auditOptionsSchema.pick({
        paths: true,
        branch: true,
        base: true,
        depth: true,
        prove: true,
        maxJobs: true,
      }),
      async run(options, signal) {
        const { root } = (await locateRepository(options.paths ?? [], cwd, { mustExist: !options.branch })).repository;
        if (root !== cwd) {
          throw new UsageError(
            `Those paths belong to ${root}, and this server works on ${cwd}.`,
            "Name paths in this repository, or start a server for the other with `redhanded mcp -C <dir>`.",
          );
        }
        return progress(await audit({ ...options, agent: "host", cwd, signal }));
      },
    }),
    defineTool({
      name: "list_jobs",
      description: "Lists the jobs that wait for your answer.",
      input: z.object({}),
      run: async () => JSON.stringify({ jobs: await waiting() }),
    }),
    defineTool({
      name: "get_job",
      description: "Gives a waiting job in full, with its prompt and the schema of its answer.",
      input: z.object({ id: z.string() }),
      async run({ id }) {
        const job = (await jobs({ cwd })).find((candidate) => candidate.id === id);
        if (!job) throw new UsageError(`No job ${id} waits for an answer.`, "list_jobs gives those that do.");
        return JSON.stringify(job);
      },
    }),
    defineTool({
      name: "answer_job",
      description: "Validates and stores the answer to a job.",
      input: z.object({ id: z.string(), answer: z.union([z.string(), z.record(z.string(), z.unknown())]) }),
      async run({ id, answer: reply }) {
        return JSON.stringify({
          id,
          setAside: await answer(id, typeof reply === "string" ? reply : JSON.stringify(reply), { cwd }),
        });
      },
    }),
    defineTool({
      name: "fail_job",
      description: "Gives a job up, so that the run goes on without it. What it covered is reported as unchecked.",
      input: z.object({ id: z.string(), reason: z.string().min(1) }),
      async run({ id, reason }) {
        await failJob(id, reason, { cwd });
        return JSON.stringify({ id });
      },
    }),
    defineTool({
      name: "resume",
      description: "Goes on with the run whose jobs you answer. Returns the next jobs, or the summary.",
      input: z.object({}),
      async run(_input, signal) {
        const record = loadRecord((await runAt(cwd)).folders);
        if (record && record.status !== "complete" && record.options.agent !== "host") {
          throw new UsageError(
            "The unfinished run uses an agent that spends money.",
            "Ask the user to run `redhanded resume`.",
          );
        }
        return progress(await resume({ cwd, signal }), record?.workflow);
      },
    }),
  ];
}
