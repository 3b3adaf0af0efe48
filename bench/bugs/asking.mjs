// Asks the benchmark's own questions through the product's agents and journal, so that every arm has the same model.
import { join } from "node:path";
import { Source } from "../../dist/audit/source.js";
import { experimentTool, readingTools } from "../../dist/audit/tools.js";
import { openWorkbench } from "../../dist/audit/workbench.js";
import { packagePath } from "../../dist/contract/package.js";
import { Asker } from "../../dist/jobs/asker.js";
import { Budget, nothingSpent } from "../../dist/jobs/budget.js";
import { Journal } from "../../dist/jobs/journal.js";
import { section } from "../../dist/jobs/prompt.js";
import { hireStaff } from "../../dist/jobs/staff.js";
import { loadUserConfig } from "../../dist/jobs/user-config.js";
import { locateRepository } from "../../dist/repo/locate.js";
import { enqueue } from "./host.mjs";

/** Gives each subject an outcome. `place.dir` holds the journal, and the model works in `place.repo`. */
export async function ask(bench, place, question) {
  const state = join(place.dir, "asked");
  const staff = await hireStaff(bench.agentOptions, loadUserConfig());
  const takesTools = staff.agents.some((agent) => agent.takesTools);
  const workbench = takesTools
    ? await openWorkbench((await locateRepository([], place.repo)).repository, {})
    : undefined;
  const asker = new Asker({
    staff,
    journal: new Journal(state),
    budget: new Budget({}, nothingSpent),
    run: 1,
    concurrency: bench.agentOptions.concurrency ?? 4,
    emit: () => {},
    signal: new AbortController().signal,
    post: (job) => enqueue(bench, place, state, job),
    save: () => {},
  });
  try {
    return await asker.ask({ ...question, desk: deskIn(place.repo, workbench) });
  } finally {
    await workbench?.close();
  }
}

/** An agent that redhanded confines gets its shell as a tool, in a sandboxed copy. The others have their own. */
function deskIn(repo, workbench) {
  const shell = workbench ? "The `try_script` tool is a shell (language `sh`)." : "You have a shell.";
  const { PATH = "", HOME = "" } = process.env;
  return {
    cwd: repo,
    tools: workbench ? [...readingTools(new Source(workbench.snapshot)), experimentTool(workbench.requireLab())] : [],
    toolServer: {
      command: process.execPath,
      args: [packagePath("dist/cli/main.js"), "mcp", "--for-job", "-C", repo],
      env: { PATH, HOME },
    },
    describe: () =>
      section(
        "Where to work",
        `The codebase is in ${repo}, with its dependencies installed. ${shell} Do not look for other copies or later versions of it.`,
      ),
  };
}
