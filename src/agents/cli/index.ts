import { UsageError } from "../../contract/errors.js";
import type { AgentSettings } from "../settings.js";
import type { Agent } from "../types.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";
import { type Cli, findProgram } from "./program.js";

export const clis = { claude, codex, opencode, gemini };

export async function createCliAgent(name: Cli["name"], settings: AgentSettings): Promise<Agent> {
  const cli = clis[name];
  const program = findProgram(name);
  if (!program) throw new UsageError(`\`${name}\` is not on PATH.`, cli.installRemedy);
  const [login, agent] = await Promise.all([cli.login(program, settings), cli.create(program, settings)]);
  if (login.state === "no") throw new UsageError(`\`${name}\` is not logged in.`, cli.loginRemedy);
  return { payer: login.payer, ...agent };
}
