import type { CheckRun } from "../../contract/result.js";
import type { Snapshot } from "../../repo/types.js";
import type { Workspace } from "../../sandbox/types.js";
import { type ConfiguredCheck, configuredCheck, fallbackChecks } from "./commands.js";
import { dotnet } from "./dotnet.js";
import { go } from "./go.js";
import { jvm } from "./jvm.js";
import { node } from "./node.js";
import { php } from "./php.js";
import { foldersAbove, Project } from "./project.js";
import { python } from "./python.js";
import { ruby } from "./ruby.js";
import { rust } from "./rust.js";
import { Session, Stop } from "./session.js";
import type { Check, Toolchain } from "./types.js";
import { typescript } from "./typescript.js";
import { verdictOn } from "./verdict.js";

export type { Check };

const toolchains: Toolchain[] = [typescript, node, python, go, rust, jvm, dotnet, php, ruby];

/** The checks for each package with files in scope. A configured check replaces the detected one of its name and folder. */
export function detectChecks(snapshot: Snapshot, configured: ConfiguredCheck[]): Check[] {
  const project = new Project(snapshot);
  const own = configured.map(configuredCheck);
  const detected = [...toolchains.flatMap((toolchain) => toolchain.detect(project)), ...fallbackChecks(project)];
  return [
    ...own.filter(({ dir }) => project.isWorthChecking(dir)),
    ...detected.filter((check) => !own.some(({ tool, dir }) => tool === check.tool && dir === check.dir)),
  ];
}

/** All the checks together get this many times the limit of one. */
const limitsInAll = 6;

/**
 * Runs each check on a clean workspace, and leaves it clean. `timeoutMs` is for one check.
 * A fallback that was not needed has no entry in the result. Only aborting `signal` rejects.
 */
export async function runChecks(
  checks: Check[],
  snapshot: Snapshot,
  workspace: Workspace | undefined,
  { signal, timeoutMs = 300_000 }: { signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<CheckRun[]> {
  if (!workspace) return checks.map((check) => notRun(check, "There is no sandbox to run it in."));
  const project = new Project(snapshot);
  const deadline = Date.now() + timeoutMs * limitsInAll;
  const reported = new Set<string>();
  const covered = new Set<string>();
  const runs: CheckRun[] = [];
  for (const check of checks) {
    if (check.role === "fallback" && covered.has(check.dir)) continue;
    if (Date.now() > deadline) {
      runs.push(notRun(check, "The time for static checks was used up."));
      continue;
    }
    const run = await runCheck(check, new Session(workspace, project, check.dir, { signal, timeoutMs }), reported);
    runs.push(run);
    if (check.role === "syntax" || (run.outcome !== "passed" && run.outcome !== "found")) continue;
    for (const dir of [check.dir, ...foldersAbove(check.dir)]) covered.add(dir);
  }
  return runs;
}

export function describeToolchains(): Toolchain["programs"] {
  return toolchains.flatMap((toolchain) => toolchain.programs);
}

async function runCheck(check: Check, session: Session, reported: Set<string>): Promise<CheckRun> {
  const { tool, dir, command } = check;
  try {
    const verdict = await verdictOn(await check.run(session), session, reported);
    return { tool, dir, command, ...verdict, output: session.output(verdict.diagnostics) };
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    return {
      tool,
      dir,
      command,
      outcome: error.outcome,
      reason: error.message,
      diagnostics: [],
      output: session.output([]),
    };
  } finally {
    await session.close();
  }
}

function notRun({ tool, dir, command }: Check, reason: string): CheckRun {
  return { tool, dir, command, outcome: "not-run", reason, diagnostics: [], output: "" };
}
