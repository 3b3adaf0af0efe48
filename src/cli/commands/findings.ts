import type { Command } from "commander";
import type { RepositoryStatus } from "../../audit/triage.js";
import { exitCode } from "../../contract/errors.js";
import type { Finding } from "../../contract/finding.js";
import { groupBy } from "../../contract/lists.js";
import { count } from "../../contract/words.js";
import { type OutputFlags, withFolder, withJson } from "../flags.js";
import { interruptSignal } from "../interrupt.js";
import { printJson, printLines } from "../output.js";

export function addFindingCommands(program: Command): void {
  const add = (name: string, description: string): Command =>
    withFolder(withJson(program.command(name).description(description)));

  add("status", "show the latest run and the findings on record").action(status);
  add("show", "show one finding in full").argument("<id>").action(show);
  add("dismiss", "keep a finding out of later reports")
    .argument("<id>")
    .requiredOption("--why <reason>", "why it is not a bug")
    .action(dismiss);
  add("reproduce", "run a finding's proof again, with no model")
    .argument("<id>")
    .option("--unsandboxed", "run it even though there is no sandbox")
    .action(reproduce);
}

async function maskedStatus(cwd: string | undefined): Promise<RepositoryStatus> {
  const { maskResult } = await import("../../report/secrets.js");
  return maskResult(await (await import("../../audit/triage.js")).status({ cwd }));
}

async function status({ json, C }: OutputFlags): Promise<void> {
  const current = await maskedStatus(C);
  if (json) return printJson(current);
  const { run, findings } = current;
  if (!run && findings.length === 0)
    return printLines(["This repository has not been audited. Run `redhanded audit`."]);
  const tally = [...groupBy(findings, (finding) => finding.status)].map(([name, { length }]) => `${length} ${name}`);
  const next = run?.status === "waiting" ? ` ${nextStep(run)}` : "";
  printLines([
    ...(run
      ? [`Last run: ${run.workflow}, ${run.status}, started ${run.startedAt}, ${count(run.jobs, "job")}.${next}`]
      : []),
    `Findings: ${tally.join(", ") || "none"}.`,
    ...findings.filter((finding) => finding.status !== "dismissed").map(findingRow),
  ]);
}

function nextStep({ gate, waitingJobs }: NonNullable<RepositoryStatus["run"]>): string {
  if (gate)
    return `It waits at the gate ${gate}: \`redhanded gate ${gate} --approve\` (or --reject), then \`redhanded resume\`.`;
  return waitingJobs > 0
    ? `${count(waitingJobs, "job")} to answer, then \`redhanded resume\`.`
    : "Go on with `redhanded resume`.";
}

function findingRow({ id, severity, status, history, file, startLine, title, fixBranch }: Finding): string {
  const waiting = fixBranch ? ` (fix waiting on ${fixBranch})` : "";
  return `${id}  ${severity.padEnd(8)} ${status.padEnd(11)} ${(history ?? "").padEnd(4)} ${file}:${startLine}  ${title}${waiting}`.replaceAll(
    "\n",
    " ",
  );
}

async function show(id: string, { json, C }: OutputFlags): Promise<void> {
  const { findById } = await import("../../findings/ledger.js");
  const finding = findById((await maskedStatus(C)).findings, id);
  if (json) printJson(finding);
  else printLines((await import("../../report/terminal.js")).findingLines(finding));
}

async function dismiss(id: string, { why, json, C }: OutputFlags & { why: string }): Promise<void> {
  const { dismissalsFile } = await import("../../findings/dismissals.js");
  const finding = await (await import("../../audit/triage.js")).dismiss(id, why, { cwd: C });
  if (json) printJson({ id: finding.id, status: finding.status, file: dismissalsFile });
  else
    printLines([
      `Dismissed ${finding.id}. Commit ${dismissalsFile} to share that; delete its entry to undo it.`,
      "The next `redhanded audit` refreshes the report, at no model cost for what the same agent has already answered.",
    ]);
}

async function reproduce(id: string, { json, C, unsandboxed }: OutputFlags & { unsandboxed?: boolean }): Promise<void> {
  const { maskFinding } = await import("../../report/secrets.js");
  const proofs = await import("../../audit/proof/reproduce.js");
  const result = await proofs.reproduce(id, { cwd: C, unsandboxed, signal: interruptSignal() });
  const reproduced = result.kind === "proven";
  // As a part of the finding, since the test may print a secret that only the finding's quote shows to be one.
  const mask = (text: string): string => maskFinding({ ...result.finding, what: text }).what;
  const output = mask(
    result.kind === "proven" ? `Untouched:\n${result.proof.red}\n\nPatched:\n${result.proof.green}` : result.output,
  );
  const verdict =
    result.kind === "proven"
      ? "Reproduced: the test fails on the code as it is, and passes with the patch."
      : `Not reproduced: ${result.kind === "passes-untouched" ? "the test passes on the code as it is now." : mask(result.reason)}`;
  if (json) printJson({ id: result.finding.id, reproduced, outcome: result.kind, verdict, output });
  else printLines([output, "", verdict]);
  process.exitCode = reproduced ? exitCode.finished : exitCode.partial;
}
