// How many jobs start in each minute under --jobs-per-minute, when one repository's jobs spread over two workers.
// Usage: node bench/fleet-pacing.mjs [jobs a minute = 8] [jobs = 32]
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onMachine, startServer, startWorker } from "../test/fleet/cluster.mjs";
import { benchAgent, commitFolder, load, resultOf, scratch } from "./fleet-common.mjs";

const [rate = 8, jobs = 32] = process.argv.slice(2).map(Number);

const repo = join(scratch, "repo");
mkdirSync(repo);
for (let index = 0; index < jobs; index += 1) {
  const filler = `// A line of module ${index}, which is so long that it is a job of its own.\n`.repeat(800);
  writeFileSync(join(repo, `m${index}.js`), `export const name = "m${index}";\n${filler}`);
}
commitFolder(repo);
const list = join(scratch, "repos.txt");
writeFileSync(list, repo);

const server = await startServer(scratch);
const agent = benchAgent("agent", 0);
const fleet = ["--temporal", server.address];
const workers = await Promise.all(
  [1, 2].map((n) => startWorker(join(scratch, `worker-${n}`), [...fleet, ...agent.flags])),
);
try {
  const args = ["fleet", "audit", list, ...fleet, "--no-prove", "--jobs-per-minute", `${rate}`];
  resultOf(await onMachine(join(scratch, "client"), [...args, "--json"]));
  const asked = agent.events().filter(({ event }) => event === "asked");
  const minuteOf = ({ at }) => Math.floor((at - asked[0].at) / 60_000);
  const byMinute = Array.from(
    { length: minuteOf(asked.at(-1)) + 1 },
    (_, minute) => asked.filter((job) => minuteOf(job) === minute).length,
  );
  const byWorker = workers.map(({ home }) => asked.filter((job) => job.home === home).length);
  console.log(
    `At ${rate} a minute, ${asked.length} jobs: ${byMinute.join(", ")} by minute; ${byWorker.join(" and ")} by worker; ${load()}`,
  );
} finally {
  await Promise.all(workers.map((worker) => worker.stop()));
  await server.stop();
  rmSync(scratch, { recursive: true, force: true });
}
