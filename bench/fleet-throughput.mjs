// Jobs a minute with one worker and with four, each taking one job at a time from an agent of fixed latency.
// Usage: node bench/fleet-throughput.mjs [latency in seconds = 30] [repositories = 8]
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onMachine, startServer, startWorker } from "../test/fleet/cluster.mjs";
import { benchAgent, commitFolder, load, resultOf, scratch } from "./fleet-common.mjs";

const [latency = 30, repositories = 8] = process.argv.slice(2).map(Number);
const target = 3.2;

const repos = Array.from({ length: repositories }, (_, index) => {
  const dir = join(scratch, "repos", `repo-${index}`);
  mkdirSync(dir, { recursive: true });
  const source = `export function over(amount) {\n  if (amount > ${index} + 100) {\n    return true;\n  }\n  return false;\n}\n`;
  writeFileSync(join(dir, "index.js"), source);
  commitFolder(dir);
  return dir;
});
const list = join(scratch, "repos.txt");
writeFileSync(list, repos.join("\n"));

/** Each size has a task queue of its own, and so reuses none of the other's answers. */
async function measure(size) {
  const agent = benchAgent(`agent-${size}`, latency * 1000);
  const fleet = ["--temporal", server.address, "--task-queue", `fleet-of-${size}`];
  const homes = Array.from({ length: size }, (_, index) => join(scratch, `worker-${size}-${index}`));
  const start = (home) => startWorker(home, [...fleet, ...agent.flags, "--concurrency", "1"]);
  const workers = await Promise.all(homes.map(start));
  try {
    const began = Date.now();
    const args = ["fleet", "audit", list, ...fleet, "--no-prove", "--json"];
    const { jobs } = resultOf(await onMachine(join(scratch, `client-${size}`), args)).usage;
    const events = agent.events();
    const [whole, working] = [(Date.now() - began) / 1000, (events.at(-1).at - events[0].at) / 1000];
    console.log(
      `${size} × 1 job at a time: ${jobs} jobs; ${whole.toFixed(0)} s for the command, ${working.toFixed(0)} s from first job to last; ${load()}`,
    );
    return { whole: jobs / whole, working: jobs / working };
  } finally {
    await Promise.all(workers.map((worker) => worker.stop()));
  }
}

const server = await startServer(scratch);
try {
  // Side by side, since both mostly wait for their agents.
  const [one, four] = await Promise.all([measure(1), measure(4)]);
  const [whole, working] = [four.whole / one.whole, four.working / one.working];
  console.log(
    `With ${latency} s a job, four workers have ${whole.toFixed(2)} times the throughput of one; ${working.toFixed(2)} from first job to last.`,
  );
  if (whole < target) process.exitCode = 1;
} finally {
  await server.stop();
  rmSync(scratch, { recursive: true, force: true });
}
