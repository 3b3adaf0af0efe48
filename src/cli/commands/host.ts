import { extname } from "node:path";
import type { Command } from "commander";
import { UsageError } from "../../contract/errors.js";
import type { Severity } from "../../contract/finding.js";
import type { Job } from "../../contract/job.js";
import type { RunOptions } from "../../contract/options.js";
import { count, listSome } from "../../contract/words.js";
import { type OutputFlags, withFolder, withJson, withRunFlags } from "../flags.js";
import { readInput } from "../input.js";
import { interruptSignal } from "../interrupt.js";
import { printErrorLines, printJson, printJsonList, printLines } from "../output.js";
import { runWorkflow } from "../run.js";

/** The commands by which the coding agent that the user is talking to does a run's jobs. */
export function addHostCommands(program: Command): void {
  withRunFlags(program.command("resume").description("go on with the unfinished run")).action(resume);

  withFolder(withJson(program.command("jobs").description("list the jobs that wait for the host"))).action(listJobs);

  withFolder(withJson(program.command("answer").description("validate and store the host's answer to a job")))
    .argument("<id>", "the job, or the start of its id")
    .argument("[file]", "the answer, or - for standard input")
    .option("--fail <why>", "give the job up instead, so that the run can go on")
    .action(answer);

  withFolder(program.command("try").description("run a throwaway script in a sandboxed copy of the repository"))
    .argument("[file]", "the script, or - for standard input", "-")
    .option("--language <name>", "js, cjs, ts, python, go or sh (default: by the file's name or content)")
    .option("--path <path>", "where the script stands in the copy (default: in the root)")
    .option("--unsandboxed", "run it even though there is no sandbox")
    .action(tryOut);
}

async function resume(flags: RunOptions & OutputFlags): Promise<void> {
  const { json: _json, quiet: _quiet, C: cwd, ...options } = flags;
  const workflows = await import("../../workflows.js");
  const { runAt } = await import("../../jobs/folders.js");
  const { loadRecord } = await import("../../jobs/run-record.js");
  const { repository, folders } = await runAt(cwd);
  const record = loadRecord(folders);
  const saved: (RunOptions & { failOn?: Severity }) | undefined = record?.options;
  await runWorkflow(
    { ...flags, C: repository.root, failOn: saved?.failOn },
    (hooks) => workflows.resume({ ...options, cwd, ...hooks }),
    (result) => workflows.summaryOf(record?.workflow, result),
  );
}

async function listJobs({ json, C: cwd }: OutputFlags): Promise<void> {
  const { runAt } = await import("../../jobs/folders.js");
  const { pendingJobs, promptPath } = await import("../../jobs/host.js");
  const { folders } = await runAt(cwd);
  const jobs = pendingJobs(folders).map((job) => ({ ...job, promptFile: promptPath(folders, job.id) }));
  if (json) return printJsonList("jobs", jobs);
  if (jobs.length === 0) return printLines(["No job waits for an answer."]);
  const about = ({ findings, files }: Job): string =>
    (findings.length > 0 ? `${count(findings.length, "finding")} in ` : "") + listSome(files, 2);
  printLines(
    jobs.flatMap((job) => [`${job.id}  ${job.role} (${job.tier})  ${about(job)}`, `  prompt: ${job.promptFile}`]),
  );
}

async function answer(id: string, file: string | undefined, flags: OutputFlags & { fail?: string }): Promise<void> {
  const workflows = await import("../../workflows.js");
  const where = { cwd: flags.C };
  let setAside: string[] = [];
  if (flags.fail !== undefined && file === undefined) await workflows.failJob(id, flags.fail, where);
  else if (flags.fail === undefined && file !== undefined)
    setAside = await workflows.answer(id, await readInput(file, flags.C), where);
  else
    throw new UsageError(
      file === undefined
        ? "No answer is named. Standard input is read only with -."
        : "Give either an answer or --fail.",
      `Run \`redhanded answer ${id} <file>\`, or pipe the answer to \`redhanded answer ${id} -\`.`,
    );

  printErrorLines(setAside.map((reason) => `warning: an item was set aside (${reason}). Answer again to correct it.`));
  if (flags.json) printJson({ id, setAside });
  else printLines([file === undefined ? `Job ${id} is given up.` : `Stored the answer to job ${id}.`]);
}

async function tryOut(
  file: string,
  flags: OutputFlags & { language?: string; path?: string; unsandboxed?: boolean },
): Promise<void> {
  const { openWorkbench } = await import("../../audit/workbench.js");
  const { locateRepository } = await import("../../repo/locate.js");
  const { tryScript } = await import("../../sandbox/try.js");
  const script = {
    source: await readInput(file, flags.C),
    language: flags.language ?? (extname(file).slice(1) || undefined),
    path: flags.path,
  };
  const { repository } = await locateRepository([], flags.C ?? ".");
  const bench = await openWorkbench(repository, { preferRun: true, unsandboxed: flags.unsandboxed });
  try {
    printLines([await bench.requireLab().use((workspace) => tryScript(workspace, script, interruptSignal()))]);
  } finally {
    await bench.close();
  }
}
