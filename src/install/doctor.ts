import { findProgram } from "../agents/cli/program.js";
import { probeAgents } from "../agents/index.js";
import { describeToolchains } from "../checks/toolchains/index.js";
import { UsageError } from "../contract/errors.js";
import { version } from "../contract/package.js";
import { count, listSome } from "../contract/words.js";
import { loadUserConfig, type UserConfig } from "../jobs/user-config.js";
import { findSandbox } from "../sandbox/index.js";
import { engineOnPath } from "./engine.js";
import { checkInstall, installedTools } from "./install.js";
import { projectSite, userSite } from "./places.js";

export interface Diagnosis {
  area: "system" | "agents" | "sandbox" | "toolchains" | "skills";
  name: string;
  /** `absent` is something optional that is not there. `problem` is broken, or needed by every audit. */
  status: "ok" | "absent" | "problem";
  detail: string;
  /** Whenever the status is not `ok`. */
  remedy?: string;
}

/** What this machine can do. It asks no model and changes nothing in the project. */
export async function doctor(cwd?: string): Promise<{ schemaVersion: 1; version: string; checks: Diagnosis[] }> {
  const project = await skills(false, cwd);
  const [agentChecks, sandboxCheck] = await Promise.all([agents(), sandbox()]);
  const checks: Diagnosis[] = [
    { area: "system", name: "node", status: "ok", detail: process.version },
    { area: "system", name: "git", ...program("git", "Install it from https://git-scm.com; `fix` and -b need it.") },
    { area: "system", name: "redhanded", ...engineOnPath() },
    ...agentChecks,
    sandboxCheck,
    ...describeToolchains().map(
      ({ name, program: file, howToGet }): Diagnosis => ({ area: "toolchains", name, ...program(file, howToGet) }),
    ),
    project,
    await skills(true),
  ];
  return { schemaVersion: 1, version, checks };
}

function program(name: string, remedy: string): Omit<Diagnosis, "area" | "name"> {
  const path = findProgram(name);
  return path ? { status: "ok", detail: path } : { status: "absent", detail: `${name} is not on PATH`, remedy };
}

async function agents(): Promise<Diagnosis[]> {
  let settings: UserConfig["agents"] = {};
  const broken: Diagnosis[] = [];
  try {
    settings = loadUserConfig().agents;
  } catch (error) {
    broken.push({ area: "agents", name: "config", ...problemIn(error) });
  }
  const probed = (await probeAgents(settings)).map(
    ({ name, installed, version: release, detail, remedy }): Diagnosis => ({
      area: "agents",
      name,
      status: !remedy ? "ok" : installed && name !== "api" ? "problem" : "absent",
      detail: release ? `${release}, ${detail}` : detail,
      remedy,
    }),
  );
  return [...broken, ...probed];
}

async function sandbox(): Promise<Diagnosis> {
  const search = await findSandbox();
  if (search.kind === "found") {
    return { area: "sandbox", name: search.sandbox.kind, status: "ok", detail: search.sandbox.description };
  }
  const detail = `${search.reason} Without one, no toolchain runs and no bug is proven.`;
  return { area: "sandbox", name: "none", status: "problem", detail, remedy: search.remedy };
}

async function skills(global: boolean, cwd?: string): Promise<Diagnosis> {
  const site = global ? userSite() : await projectSite(cwd);
  const subject = { area: "skills", name: global ? "user" : "project" } as const;
  const command = global ? "redhanded install --global" : "redhanded install";
  try {
    if (installedTools(site).length === 0) {
      return { ...subject, status: "absent", detail: "not installed", remedy: `Run \`${command}\`.` };
    }
    const { folders, files } = await checkInstall({ global, cwd });
    const drifted = files.filter(({ state }) => state !== "current").map(({ path, state }) => `${path} (${state})`);
    if (drifted.length === 0) return { ...subject, status: "ok", detail: `up to date in ${folders.join(", ")}` };
    const detail = `${count(drifted.length, "file differs", "files differ")}: ${listSome(drifted, 2)}`;
    return { ...subject, status: "problem", detail, remedy: `Run \`${command}\`; add --force to replace edits.` };
  } catch (error) {
    return { ...subject, ...problemIn(error) };
  }
}

function problemIn(error: unknown): Omit<Diagnosis, "area" | "name"> {
  if (!(error instanceof UsageError)) throw error;
  return { status: "problem", detail: error.problem, remedy: error.remedy };
}
