// Measures redhanded against a plain prompt on real bugs. docs/benchmark.md has the method.
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command, Option } from "commander";
import { exitCode, UsageError } from "../../dist/contract/errors.js";
import { agentNames } from "../../dist/contract/job.js";
import { defined } from "../../dist/contract/options.js";
import { benchDir } from "../corpus.mjs";
import { arms } from "./arms.mjs";
import { unsoundCases } from "./checks.mjs";
import { handIn, take, waitingJobs } from "./host.mjs";
import { loadTargets } from "./targets.mjs";
import { advance } from "./trial.mjs";

const list = (text) => text.split(",");
const program = new Command("npm run bench:bugs --")
  .option("--dir <dir>", "where runs are kept; use one for each model", join(benchDir, "bugs"))
  .option("--targets <ids>", "only these targets, or those of these packages (default: all)", list);
const benchOf = (agentOptions) => ({ dir: resolve(program.opts().dir), agentOptions });

function chosenTargets() {
  const targets = loadTargets();
  const named = program.opts().targets?.flatMap((name) => {
    const matching = targets.filter((target) => target.id === name || target.package === name);
    if (matching.length > 0) return matching;
    throw new UsageError(`There is no target ${name}.`, "The files in bench/bugs/targets name them.");
  });
  return named ?? targets;
}

program
  .command("run", { isDefault: true })
  .description("run the arms, or go on with them, and write the tables")
  .addOption(new Option("--agent <name>", "who answers the jobs").choices(agentNames).makeOptionMandatory())
  .option("--agent-command <cmd>", "the program for --agent command")
  .option("--model <name>", "passed to the agent")
  .option("--effort <level>", "passed to the agent")
  .option("--concurrency <n>", "jobs in flight", Number)
  .option(
    "--arms <names>",
    `some of ${Object.keys(arms).join(", ")} (default: all; no-graph on large targets only)`,
    list,
  )
  .option("--no-fix", "only find; fixing runs each project's whole test suite several times")
  .action(async ({ arms: named, fix, ...agentOptions }) => {
    const unknown = named?.find((name) => !Object.hasOwn(arms, name));
    if (unknown) throw new UsageError(`There is no arm ${unknown}.`, `Use ${Object.keys(arms).join(", ")}.`);
    const bench = benchOf(defined(agentOptions));
    const isUsual = (name, { isLarge }) =>
      agentOptions.agent === "none" ? name === "no-model" : isLarge || name !== "no-graph";
    for (const target of chosenTargets()) {
      const names = named ?? Object.keys(arms).filter((name) => isUsual(name, target));
      const isDone = await advance(bench, target, names, { fix });
      console.error(`${target.id}: ${isDone ? "done" : "unfinished"}`);
      if (!isDone) process.exitCode = agentOptions.agent === "host" ? exitCode.waiting : exitCode.partial;
    }
    if (process.exitCode === exitCode.waiting)
      console.error("Give each of `jobs --take <n>` to a fresh context, then run this again.");
    else await writeTables(bench);
  });

program
  .command("tables")
  .description("write the tables for the targets that are done")
  .action(() => writeTables(benchOf()));

program
  .command("verify")
  .description("see each case's check fail on the buggy release and pass on the fixed one")
  .action(() => {
    for (const target of chosenTargets()) {
      const unsound = unsoundCases(target);
      console.log(
        `${target.id}: ${target.cases.length - unsound.length} of ${target.cases.length} sound ${unsound.join(" ")}`,
      );
      if (unsound.length > 0) process.exitCode = exitCode.findings;
    }
  });

program
  .command("jobs")
  .description("with --agent host: list the jobs that wait")
  .option("--take <n>", "hand out this many that nobody has, and start their clocks", Number)
  .action(({ take: wanted }) => {
    const bench = benchOf();
    const ids = chosenTargets().map(({ id }) => id);
    const waiting = waitingJobs(bench).filter(({ name }) => ids.includes(name.split("/")[0]));
    for (const job of wanted === undefined ? waiting : waiting.filter(({ takenAt }) => !takenAt).slice(0, wanted)) {
      if (wanted !== undefined) take(bench, job.ticket);
      console.log(`${job.file}  ${job.name}  ${job.role}${job.takenAt ? "  (taken)" : ""}`);
    }
  });

program
  .command("answer")
  .description("with --agent host: store the answer.json in a job's folder")
  .argument("<job>", "the name of that folder")
  .action((ticket) =>
    console.log(["Stored.", ...handIn(benchOf(), ticket).map((why) => `An item was set aside: ${why}`)].join("\n")),
  );

async function writeTables(bench) {
  const { measure } = await import("./figures.mjs");
  const { chart } = await import("./chart.mjs");
  const { tables } = await import("./tables.mjs");
  const figures = measure(bench, chosenTargets());
  writeFileSync(join(bench.dir, "figures.json"), `${JSON.stringify(figures, null, 2)}\n`);
  writeFileSync(join(bench.dir, "chart.svg"), chart(figures));
  writeFileSync(join(bench.dir, "tables.md"), tables(figures));
  console.log(`${tables(figures)}\nThese tables, figures.json and chart.svg are in ${bench.dir}.`);
}

await program.parseAsync().catch((error) => {
  if (!(error instanceof UsageError)) throw error;
  console.error(`${error.problem}\n${error.remedy}`);
  process.exitCode = exitCode.usage;
});
