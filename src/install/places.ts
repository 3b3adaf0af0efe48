import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { findProgram } from "../agents/cli/program.js";
import { userConfigPath } from "../jobs/user-config.js";
import { locateRepository } from "../repo/locate.js";

export const tools = ["claude", "codex", "opencode"] as const;
export type Tool = (typeof tools)[number];

/** Codex reads it, and so does any other agent that follows the Agent Skills convention. */
export const canonicalFolder = ".agents/skills";

/** Where skills go: one project, whose paths are relative to its root, or the user's own folders. */
export interface Site {
  /** Absent for the user's own folders. */
  root?: string;
  folders: Record<Tool, string[]>;
  receipt: string;
}

export async function projectSite(cwd = "."): Promise<Site> {
  return {
    root: (await locateRepository([], cwd)).repository.root,
    folders: {
      claude: [".claude/skills"],
      codex: [canonicalFolder],
      opencode: [".opencode/skill", ".opencode/skills"],
    },
    receipt: ".agents/redhanded.json",
  };
}

export function userSite(): Site {
  const homes = toolHomes();
  return {
    folders: {
      claude: [join(homes.claude, "skills")],
      codex: [join(homedir(), canonicalFolder)],
      opencode: [join(homes.opencode, "skills")],
    },
    receipt: join(dirname(userConfigPath()), "skills.json"),
  };
}

/** Those on PATH, or with a settings folder. */
export function detectedTools(): Tool[] {
  const homes = toolHomes();
  return tools.filter((tool) => existsSync(homes[tool]) || findProgram(tool));
}

function toolHomes(): Record<Tool, string> {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, XDG_CONFIG_HOME } = process.env;
  return {
    claude: resolve(CLAUDE_CONFIG_DIR || join(homedir(), ".claude")),
    codex: resolve(CODEX_HOME || join(homedir(), ".codex")),
    opencode: resolve(XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
  };
}
