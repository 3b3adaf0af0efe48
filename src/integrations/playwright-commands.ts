import { join, posix } from "node:path";
import { quoteForShell } from "../audit/desk.js";
import type { Scene } from "../audit/scene.js";
import { specSuffix } from "./matrix/assemble.js";
import { readMatrix } from "./matrix/read.js";
import { hostsOf } from "./matrix/types.js";

/**
 * A profile's commands, as shell text. Playwright takes a file filter as a regular expression over absolute paths, so
 * a cell's is escaped and anchored: `menu` must run neither `admin/menu` nor `menu.mobile`.
 */
export function playwrightCommands(config: string, testFolder: string | undefined): Record<string, string> {
  const folder = posix.dirname(config);
  const enter = folder === "." ? "" : `cd ${quoteForShell(`./${folder}`)} && `;
  const test = `npx playwright test --config ${quoteForShell(posix.basename(config))}`;
  const reported = `PLAYWRIGHT_JSON_OUTPUT_FILE="$REDHANDED_RESULTS" ${test} --reporter=json,line --workers="$REDHANDED_CONCURRENCY"`;

  const [anchor, start] =
    testFolder === undefined ? ["", "/"] : ["^", `"$(pwd -P)"${quoteForShell(posix.join("/", testFolder, "/"))}`];
  const spec = String.raw`spec=$(printf %s ${start}"$REDHANDED_SCENARIO" | sed 's/[[:punct:]]/\\&/g') && `;
  const cell = `--project="$REDHANDED_HOST" "/${anchor}$spec"${quoteForShell(`${specSuffix.source}/`)}`;
  return {
    full: enter + reported,
    cell: `${spec}${enter}${reported} ${cell} --retries=0`,
    rebake: `${spec}${enter}${test} ${cell} --update-snapshots`,
  };
}

/** Asks Playwright, in the sandbox, since a config is a program. `testFolder` is relative to the repository. */
export async function listTests(
  { lab, session }: Scene,
  config: string,
): Promise<{ hosts: string[]; testFolder?: string } | undefined> {
  return lab?.use(async (workspace) => {
    const file = join(workspace.scratch, "list.json");
    await workspace.run({
      argv: ["playwright", "test", "--config", posix.basename(config), "--list", "--reporter=json"],
      cwd: posix.dirname(config),
      env: { PLAYWRIGHT_JSON_OUTPUT_FILE: file },
      timeoutMs: 120_000,
      signal: session.signal,
    });
    const listing = await workspace.read(file);
    const matrix = listing && (await readMatrix(listing, "Playwright's listing").catch(() => undefined));
    if (!matrix) return undefined;
    const testFolder = matrix.testFolder && posix.relative(workspace.root, matrix.testFolder);
    return { hosts: hostsOf(matrix.cells), testFolder: testFolder?.startsWith("..") ? undefined : testFolder };
  });
}
