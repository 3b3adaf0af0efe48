import { createInterface } from "node:readline/promises";
import type { AgentName } from "../contract/job.js";
import type { RunOptions } from "../contract/options.js";
import type { UserConfig } from "../jobs/user-config.js";
import { forTerminal } from "../report/text.js";
import { interrupt, interruptSignal } from "./interrupt.js";
import { printErrorLines } from "./output.js";

let isAgentUnchosen = false;

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY && !process.env.CI);
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N] `));
}

/** The agent that the user named; else a terminal asks once and remembers; else none, since money is never spent unasked. */
export async function settleAgent(options: RunOptions & { dryRun?: boolean }): Promise<AgentName> {
  const { chosenAgent } = await import("../jobs/staff.js");
  const { loadUserConfig, rememberAgent, userConfigPath } = await import("../jobs/user-config.js");
  const user = loadUserConfig();
  const named = chosenAgent(options, user);
  if (named || options.dryRun) return named ?? "none";

  const offered = hasTerminal() ? await installedAgents(user) : [];
  if (offered.length === 0) {
    isAgentUnchosen = true;
    return "none";
  }
  const choices = [...offered, { name: "none" as const, detail: "static checks only; spends nothing" }];
  printErrorLines([
    "Which agent should read the code? It spends your subscription or credit.",
    ...choices.map(({ name, detail }, index) => `  ${index + 1}. ${name} (${detail})`),
  ]);
  for (;;) {
    const reply = await ask(`Number or name [${choices.length}]: `);
    if (reply === "") return "none";
    const choice = choices.find(({ name }, index) => reply === name || reply === String(index + 1));
    if (!choice) continue;
    rememberAgent(choice.name);
    printErrorLines([`Remembered in ${userConfigPath()}.`]);
    return choice.name;
  }
}

/** For the end of a run. A command that is refused has its own remedy to give. */
export function remindOfAgent(): void {
  if (!isAgentUnchosen) return;
  printErrorLines([
    "No agent is chosen, so no model was asked and nothing was spent.",
    "Choose one with --agent claude|codex|opencode|gemini|api|host, or set REDHANDED_AGENT.",
  ]);
}

async function installedAgents(user: UserConfig): Promise<{ name: AgentName; detail: string }[]> {
  const { probeAgents } = await import("../agents/index.js");
  return (await probeAgents(user.agents)).filter(
    ({ installed, name }) => installed && name !== "api" && name !== "command",
  );
}

/** The end of input counts as an empty reply. */
async function ask(prompt: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on("SIGINT", interrupt);
  const lines = forTerminal(prompt).split("\n");
  printErrorLines(lines.slice(0, -1));
  try {
    const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
    return (await Promise.race([terminal.question(lines.at(-1) ?? "", { signal: interruptSignal() }), closed])).trim();
  } finally {
    terminal.close();
  }
}
