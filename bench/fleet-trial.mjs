// Audits 20 published packages locally, and on three workers with one killed mid-job and the server restarted.
// Fails unless the findings are the same and no finished job was asked again. Usage: node bench/fleet-trial.mjs
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { onMachine, startServer, startWorker, until } from "../test/fleet/cluster.mjs";
import { benchAgent, commitFolder, load, resultOf, scratch } from "./fleet-common.mjs";

const packages =
  `bytes@3.1.2 content-disposition@0.5.4 cookie@0.7.2 debug@4.3.7 deepmerge@4.3.1 depd@2.0.0 dotenv@16.4.5
  etag@1.8.1 fresh@0.5.2 ini@4.1.3 minimist@1.2.8 ms@2.1.3 negotiator@0.6.3 on-finished@2.4.1 picomatch@4.0.2
  qs@6.13.0 range-parser@1.2.1 semver@7.6.3 type-is@1.6.18 vary@1.1.2`.split(/\s+/);
const outageMs = 10_000;

const tarballs = execFileSync("npm", ["pack", "--silent", ...packages], { cwd: scratch, encoding: "utf8" });
const repos = tarballs
  .trim()
  .split("\n")
  .map((tarball) => {
    const dir = join(scratch, "repos", tarball.replace(/\.tgz$/, ""));
    mkdirSync(dir, { recursive: true });
    execFileSync("tar", ["xzf", join(scratch, tarball), "-C", dir, "--strip-components=1"]);
    commitFolder(dir);
    return dir;
  });
const list = join(scratch, "repos.txt");
writeFileSync(list, repos.join("\n"));

const agent = benchAgent("fleet", 3000);
const finished = () => agent.events().filter(({ event }) => event === "finished");
const server = await startServer(scratch);
const temporal = ["--temporal", server.address];
const start = (name) => startWorker(join(scratch, name), [...temporal, ...agent.flags, "--concurrency", "2"]);
const workers = await Promise.all(["a", "b", "c"].map(start));
let fleet;
try {
  const began = Date.now();
  const audit = onMachine(join(scratch, "client"), ["fleet", "audit", list, ...temporal, "--json"]);
  const isJustAsked = ({ event, home, at }) => event === "asked" && home === workers[0].home && Date.now() - at < 1000;
  await until(() => finished().length >= 10 && agent.events().some(isJustAsked));
  await workers[0].stop("SIGKILL");
  console.log(`Killed a worker mid-job, after ${finished().length} finished jobs.`);

  await until(() => finished().length >= 35 && agent.events().at(-1).event === "asked");
  const before = finished().length;
  await server.stop();
  await sleep(outageMs);
  const meanwhile = finished().length - before;
  await server.start();
  console.log(
    `Killed the server after ${before}; ${meanwhile} more finished in the ${outageMs / 1000} s that it was down.`,
  );
  fleet = resultOf(await audit);
  console.log(`The fleet took ${Math.round((Date.now() - began) / 1000)} s, at ${load()}.`);
} finally {
  await Promise.all(workers.map((worker) => worker.stop()));
  await server.stop();
}

const localAgent = benchAgent("local", 0);
const auditLocally = (repo) => onMachine(join(scratch, "local"), ["audit", repo, ...localAgent.flags, "--json"]);
const limit = pLimit(3);
const local = (await Promise.all(repos.map((repo) => limit(auditLocally, repo)))).map(resultOf);
const differing = repos.filter((_, index) => !isDeepStrictEqual(fleet.repos[index].findings, local[index].findings));

const done = new Set();
const asked = agent.events().filter(({ event }) => event === "asked");
const askedAgain = agent.events().filter(({ event, id }) => {
  if (event === "finished") done.add(id);
  return event === "asked" && done.has(id);
});
const total = (results, amountOf) => results.reduce((sum, result) => sum + amountOf(result), 0);
console.table({
  "repositories with the same findings": repos.length - differing.length,
  "findings, fleet": total(fleet.repos, ({ findings }) => findings.length),
  "findings, local": total(local, ({ findings }) => findings.length),
  "jobs, fleet": fleet.usage.jobs,
  "jobs, local": total(local, ({ usage }) => usage.jobs),
  "jobs cut off and asked again": asked.length - done.size,
  "finished jobs asked again": askedAgain.length,
});
if (differing.length > 0 || askedAgain.length > 0) {
  console.error(`Failed; see ${scratch}. Differing: ${differing.join(", ") || "none"}.`);
  process.exit(1);
}
rmSync(scratch, { recursive: true, force: true });
