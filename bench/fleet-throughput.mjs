// Jobs a minute with one worker and with four, each taking one job at a time from an agent of fixed latency.
// Usage: node bench/fleet-throughput.mjs [latency in seconds = 20] [repositories = 8]
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onMachine, startServer, startWorker } from "../test/fleet/cluster.mjs";
import { benchAgent, commitFolder, load, resultOf, scratch } from "./fleet-common.mjs";

const [latency = 20, repositories = 8] = process.argv.slice(2).map(Number);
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

/** Each size has a task queue of its own, and so reuses none of the other's answers. Timed over the whole command. */
async function measure(size) {
  const fleet = ["--temporal", server.address, "--task-queue", `fleet-of-${size}`];
  const flags = [...fleet, ...benchAgent(`agent-${size}`, latency * 1000).flags, "--concurrency", "1"];
  const homes = Array.from({ length: size }, (_, index) => join(scratch, `worker-${size}-${index}`));
  const workers = await Promise.all(homes.map((home) => startWorker(home, flags)));
  try {
    const began = performance.now();
    const args = ["fleet", "audit", list, ...fleet, "--no-prove", "--json"];
    const { usage } = resultOf(await onMachine(join(scratch, `client-${size}`), args));
    const seconds = (performance.now() - began) / 1000;
    console.log(`${size} × 1 job at a time: ${usage.jobs} jobs in ${seconds.toFixed(0)} s, at ${load()}`);
    return usage.jobs / seconds;
  } finally {
    await Promise.all(workers.map((worker) => worker.stop()));
  }
}

const server = await startServer(scratch);
try {
  // Side by side, since both mostly wait for their agents.
  const [one, four] = await Promise.all([measure(1), measure(4)]);
  console.log(`With ${latency} s a job, four workers have ${(four / one).toFixed(2)} times the throughput of one.`);
  if (four / one < target) process.exitCode = 1;
} finally {
  await server.stop();
  rmSync(scratch, { recursive: true, force: true });
}
