import { type Command, Option } from "commander";
import { exitCode } from "../../contract/errors.js";
import { count } from "../../contract/words.js";
import { engineOnPath } from "../../install/engine.js";
import type { FileResult, InstallOptions, InstallResult } from "../../install/install.js";
import type { Tool } from "../../install/places.js";
import { type OutputFlags, withFolder, withJson } from "../flags.js";
import { printErrorLines, printJson, printLines } from "../output.js";

type Flags = OutputFlags & Partial<Record<Tool | "all" | "global" | "check" | "force", true>>;

const toolNames: Record<Tool, string> = { claude: "Claude Code", codex: "Codex", opencode: "OpenCode" };

export function addInstallCommands(program: Command): void {
  withPlaces(program.command("install").description("write or update the Agent Skills"))
    .option("--check", "write nothing; exit 1 if the installed skills differ")
    .addOption(new Option("--force", "replace edited files too, and save a copy of each").conflicts("check"))
    .action((flags: Flags) => (flags.check ? runCheck(flags) : runInstall(flags)));
  withPlaces(program.command("uninstall").description("remove what install wrote")).action(runUninstall);
}

function withPlaces(command: Command): Command {
  command.addOption(new Option("-g, --global", "in your own folders, not this project's").conflicts("C"));
  for (const [tool, name] of Object.entries(toolNames)) command.option(`--${tool}`, `for ${name}`);
  return withFolder(withJson(command.option("--all", "for all three")));
}

function optionsOf(flags: Flags): InstallOptions {
  const tools = (Object.keys(toolNames) as Tool[]).filter((tool) => flags.all || flags[tool]);
  return { cwd: flags.C, global: flags.global, force: flags.force, tools: tools.length > 0 ? tools : undefined };
}

async function runInstall(flags: Flags): Promise<void> {
  const result = await (await import("../../install/install.js")).install(optionsOf(flags));
  const engine = engineOnPath();
  printErrorLines([
    ...having(result, "kept").map((file) => `${keptWarning(file)} --force replaces it and saves a copy.`),
    ...(engine.remedy ? [`warning: ${engine.detail}. ${engine.remedy}`] : []),
  ]);
  if (flags.json) return printJson(result);
  const changed = having(result, "written").length + having(result, "removed").length;
  printLines([
    `${changed > 0 ? `Changed ${count(changed, "file")}` : "Changed nothing"}${where(result)}:`,
    ...result.folders.map((folder) => `  ${folder}/`),
    ...(result.root ? ["  AGENTS.md"] : []),
    ...result.files.flatMap(({ path, backup }) => (backup ? `Your ${path} is saved as ${backup}.` : [])),
    'Start a new session of your coding agent, and say "find bugs in the codebase".',
  ]);
}

async function runCheck(flags: Flags): Promise<void> {
  const result = await (await import("../../install/install.js")).checkInstall(optionsOf(flags));
  const drifted = result.files.filter(({ state }) => state !== "current");
  if (drifted.length > 0) process.exitCode = exitCode.findings;
  if (flags.json) return printJson(result);
  if (drifted.length === 0) return printLines([`The skills are up to date${where(result)}.`]);
  printLines([
    ...drifted.map(({ state, path }) => `${state.padEnd(8)}  ${path}`),
    "Run this again without --check to update them. Edited and foreign files are replaced only with --force.",
  ]);
}

async function runUninstall(flags: Flags): Promise<void> {
  const result = await (await import("../../install/install.js")).uninstall(optionsOf(flags));
  printErrorLines(having(result, "kept").map((file) => `${keptWarning(file)} Remove it by hand if you mean to.`));
  if (flags.json) return printJson(result);
  if (result.files.length === 0) return printLines([`Nothing is installed${where(result)}.`]);
  printLines([`Uninstalled ${count(having(result, "removed").length, "file")}${where(result)}.`]);
}

function having({ files }: InstallResult, action: FileResult["action"]): FileResult[] {
  return files.filter((file) => file.action === action);
}

function keptWarning({ path, state }: FileResult): string {
  return `warning: left ${path} alone, because ${state === "edited" ? "it was edited" : "something else of that name is there"}.`;
}

function where({ root }: InstallResult): string {
  return root ? ` in ${root}` : " in your own folders";
}
