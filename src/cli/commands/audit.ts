import { type Command, Option } from "commander";
import type { AuditSettings } from "../../audit/options.js";
import { severities } from "../../contract/finding.js";
import { depths, reportFormats } from "../../contract/result.js";
import { type OutputFlags, withEnvFlag, withRunFlags } from "../flags.js";
import { settleAgent } from "../questions.js";
import { runWorkflow } from "../run.js";

export function addAuditCommand(program: Command): void {
  const command = program
    .command("audit")
    .description("find bugs, prove them, and write BUG_REPORT.md")
    .argument("[paths...]", "files and folders to review (default: the current folder)")
    .option("-b, --branch <branch>", "review the files that this branch changed")
    .option("--base <ref>", "what the branch is compared with (default: main, else the default branch)")
    .option("--issue <text|file>", "focus on a reported symptom")
    .addOption(new Option("--depth <depth>", "how hard to look (default: standard)").choices(depths))
    .option("--prove", "write and run a test for each finding (the default)")
    .option("--no-prove", "run no tests")
    .option("--refresh", "review again what was last reviewed five or more runs ago")
    .option("--research", "look up the locked dependency versions at OSV")
    .option("--dry-run", "show the jobs and their estimated tokens, and spend nothing")
    .option("-o, --out <file>", "where to write the report")
    .addOption(new Option("--format <format>", "the report's format (default: markdown)").choices(reportFormats))
    .addOption(new Option("--fail-on <severity>", "exit 1 on an upheld finding this severe").choices(severities));

  withRunFlags(withEnvFlag(command, "none")).action(async (paths: string[], flags: AuditSettings & OutputFlags) => {
    const { json: _json, quiet: _quiet, C: cwd, ...options } = flags;
    const agent = await settleAgent(options);
    const { audit } = await import("../../audit/audit.js");
    await runWorkflow(flags, (hooks) => audit({ ...options, paths, cwd, agent, ...hooks }));
  });
}
