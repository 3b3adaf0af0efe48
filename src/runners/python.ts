import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { z } from "zod";
import { pythonPath } from "../sandbox/python.js";
import type { Workspace } from "../sandbox/types.js";
import { functionName } from "./names.js";
import { type Project, parseObject, textOf, upFrom } from "./project.js";
import { installReporter } from "./reporter.js";
import { failedFile, narrate, runAndRead } from "./results.js";
import type { RunRequest, TestRun } from "./types.js";

/** What pytest and unittest have in common. */
export const python = {
  extensions: /\.py$/,
  manifests: ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini"],
};

export function pythonTests(project: Project): Map<string, string[]> {
  return project.filesByPackage(/(^|\/)(tests?|test_[^/]*|[^/]*_test)\.py$/, python.manifests);
}

export function usesPytest(project: Project, dir: string): boolean {
  const settings = [...python.manifests, "requirements.txt", "requirements-dev.txt"];
  const isNamed = (folder: string) =>
    project.has(`${folder}/conftest.py`) ||
    settings.some((name) => project.text(`${folder}/${name}`).includes("pytest"));
  const sample = (pythonTests(project).get(dir) ?? []).slice(0, 20);
  return (
    upFrom(dir).some(isNamed) ||
    sample.some((file) => /^((import|from) pytest|(async )?def test|class Test\w*:)/m.test(project.text(file)))
  );
}

/** Whether the Python that commands would get has pytest. */
export function hasPytest(project: Project, dir: string): boolean {
  const marker = project.nearestInstalled(
    dir,
    [".venv", "venv", "env"].map((name) => `${name}/pyvenv.cfg`),
  );
  if (marker) return project.installed(".", posix.join(marker, "../bin/pytest"));
  const active = project.activeVirtualenv;
  return active ? existsSync(join(active, "bin/pytest")) : project.hasProgram("pytest");
}

/** Runs `python3` with reporters/redhanded_report.py importable. */
export async function runPython(workspace: Workspace, request: RunRequest, args: string[]): Promise<TestRun> {
  const reporter = await installReporter(workspace, "redhanded_report.py");
  const measured = `${reporter.env.REDHANDED_REPORT}.coverage`;
  await workspace.write(measured, "");
  const env = {
    ...reporter.env,
    ...(await pythonPath(workspace, request.dir, [workspace.root, reporter.folder])),
    PYTHONHASHSEED: "0",
    ...(request.only && { REDHANDED_ONLY: functionName(request.only) }),
    ...(request.coverage?.endsWith(".py") && { REDHANDED_COVER: posix.join(workspace.root, request.coverage) }),
  };
  return runAndRead(workspace, request, { argv: ["python3", ...args], env }, async (execution) => {
    const { tests, complete } = await reporter.read();
    if (tests.length === 0 && /ImportError while loading conftest|No module named pytest/.test(execution.stderr)) {
      return { tests: [failedFile(".", execution.stderr)], complete: true };
    }
    const coverage = coverageSchema.safeParse(parseObject(await textOf(workspace, measured))).data;
    return { tests, complete, coverage, output: args.includes("pytest") ? undefined : narrate(tests, execution) };
  });
}

const coverageSchema = z.object({ loaded: z.boolean(), ran: z.array(z.number()), missed: z.array(z.number()) });
