import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { exitCode } from "../../contract/errors.js";
import { type Finding, isAtLeast, type Severity, severities } from "../../contract/finding.js";
import type { RunHooks } from "../../contract/options.js";
import { depths } from "../../contract/result.js";
import type { FleetAuditSettings, ServerOptions, WorkerSettings } from "../../fleet/options.js";
import type { FleetResult } from "../../fleet/types.js";
import { onShelf } from "../../report/overview.js";
import { type OutputFlags, wholeNumber, withEnvFlag, withJson, withRunFlags } from "../flags.js";
import { interruptSignal } from "../interrupt.js";
import { printErrorLines, printJson, printLines } from "../output.js";
import { runWorkflow } from "../run.js";

type AuditFlags = FleetAuditSettings &
  OutputFlags &
  Pick<WorkerSettings, "agentCommand" | "unsandboxed"> & { failOn?: Severity };

export function addFleetCommands(program: Command): void {
  const worker = withServerFlags(program.command("worker").description("work for a fleet, until stopped"));
  withRunFlagsBut(worker, /^--(max-|shared-context|json|concurrency)|^-C/)
    .option("--concurrency <n>", "jobs in flight on this worker (default: 4)", wholeNumber(1))
    .action(work);

  const fleet = program.command("fleet").description("audit many repositories on Temporal workers");
  const audit = fleet
    .command("audit")
    .description("audit each repository in a list, and write their reports and a roll-up")
    .argument("<repos-file>", "one git URL or path a line")
    .addOption(new Option("--depth <depth>", "how hard to look (default: standard)").choices(depths))
    .option("--prove", "write and run a test for each finding (the default)")
    .option("--no-prove", "run no tests")
    .option("-o, --out <dir>", "where to write the reports (default: fleet-report)")
    .addOption(new Option("--fail-on <severity>", "exit 1 on an upheld finding this severe").choices(severities));
  withRunFlagsBut(withServerFlags(withEnvFlag(audit, "none")), /^--(shared-context|concurrency)/)
    .option("--concurrency <n>", "jobs queued or in flight in the whole fleet (default: 500)", wholeNumber(1))
    .option("--jobs-per-minute <n>", "the whole fleet's rate limit, from now on; 0 lifts it", wholeNumber(0))
    .action(auditAll);

  const control = (name: string, description: string): Command =>
    withServerFlags(withJson(fleet.command(name).description(description).argument("[id]", "the audit's id")));
  control("status", "show how far the latest audit has come").action(showStatus);
  control("cancel", "stop the audit in progress; its answers are kept").action(cancel);
}

function withServerFlags(command: Command): Command {
  return command
    .optionsGroup("Temporal (an API key is read from TEMPORAL_API_KEY):")
    .option("--temporal <address>", "the server's host:port (default: TEMPORAL_ADDRESS)")
    .option("--namespace <name>", "(default: TEMPORAL_NAMESPACE, else default)")
    .option("--task-queue <name>", "tells fleets in one namespace apart (default: redhanded)")
    .option("--tls", "connect with TLS (the default with an API key or another --tls option)")
    .option("--no-tls", "connect without TLS, even with an API key")
    .option("--tls-ca <file>", "the authority that signed the server's certificate")
    .option("--tls-cert <file>", "this client's certificate")
    .option("--tls-key <file>", "its key")
    .option("--tls-server-name <name>", "the name in the server's certificate, if not its host");
}

/** The options of every workflow, without those that mean nothing here. */
function withRunFlagsBut(command: Command, unwanted: RegExp): Command {
  for (const option of withRunFlags(command.createCommand()).options) {
    if (!unwanted.test(option.flags)) command.addOption(option);
  }
  return command.optionsGroup("Agent:");
}

async function work({ quiet = false, ...settings }: WorkerSettings & OutputFlags): Promise<void> {
  const { fleetWorker } = await import("../../fleet/index.js");
  // Agents inherit the environment, and have no business with this key.
  const apiKey = process.env.TEMPORAL_API_KEY || undefined;
  delete process.env.TEMPORAL_API_KEY;
  await fleetWorker({
    ...settings,
    apiKey,
    signal: interruptSignal(),
    onEvent(event) {
      if (event.type === "job-retry" && !quiet) printErrorLines([`${event.role} job ${event.id}: ${event.reason}`]);
      if (event.type !== "notice" || (quiet && event.level === "info")) return;
      printErrorLines([event.level === "warning" ? `warning: ${event.message}` : event.message]);
    },
  });
}

async function auditAll(file: string, flags: AuditFlags): Promise<void> {
  const { json, quiet = false, C = ".", failOn, agentCommand, unsandboxed, ...settings } = flags;
  const { fleetAudit } = await import("../../fleet/index.js");
  const { readRepoList } = await import("../../fleet/repos.js");
  const { resultLines } = await import("../../fleet/summary.js");
  if ((agentCommand || unsandboxed) && !quiet) {
    printErrorLines(["--agent-command and --unsandboxed are not sent to the workers: each uses its own."]);
  }
  let findings: Finding[] = [];
  const run = async ({ onEvent, signal }: RunHooks): Promise<FleetResult> => {
    const agent = settings.agent ?? (agentCommand ? "command" : undefined);
    const out = resolve(C, settings.out ?? "fleet-report");
    const [tlsCa, tlsCert, tlsKey] = [settings.tlsCa, settings.tlsCert, settings.tlsKey].map(
      (pem) => pem && resolve(C, pem),
    );
    const paths = { ...readRepoList(file, resolve(C)), out, tlsCa, tlsCert, tlsKey };
    const result = await fleetAudit({ ...settings, ...paths, agent, onEvent, signal });
    findings = result.repos.flatMap((repo) => repo.findings);
    return result;
  };
  await runWorkflow({ json, quiet }, run, resultLines);
  const fails = failOn && onShelf(findings, "bugs").some(({ severity }) => isAtLeast(severity, failOn));
  if (fails) process.exitCode ||= exitCode.findings;
}

async function showStatus(id: string | undefined, { json, ...server }: ServerOptions & OutputFlags): Promise<void> {
  const status = await (await import("../../fleet/index.js")).fleetStatus({ ...server, id });
  if (json) printJson(status);
  else printLines((await import("../../fleet/summary.js")).statusLines(status));
}

async function cancel(id: string | undefined, { json, ...server }: ServerOptions & OutputFlags): Promise<void> {
  const result = await (await import("../../fleet/index.js")).fleetCancel({ ...server, id });
  const [stopped] = result.cancelled;
  if (json) printJson(result);
  else printLines([stopped ? `Cancelled ${stopped}. Its answers are kept.` : "No such audit is in progress."]);
}
