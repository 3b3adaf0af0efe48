// Times the graph beside two other tools on the corpus. Linux only. docs/graph.md gives the method.
// node bench/graph.mjs [--corpus dir] [--only redhanded,codegraph,code-review-graph] [--repeats 5]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { benchDir, buildCorpus, installed, run } from "./corpus.mjs";

const { values } = parseArgs({
  options: { corpus: { type: "string" }, only: { type: "string" }, repeats: { type: "string", default: "5" } },
});

/** Each gives its command line for a cold build and for an update. */
const tools = {
  redhanded() {
    const build = [process.execPath, fileURLToPath(new URL("../dist/cli/main.js", import.meta.url)), "graph", "build"];
    return { cold: build, update: build };
  },
  codegraph() {
    // Its own launcher, and not the npm shim, which would add a second Node process to its time and memory.
    const modules = installed("@colbymchenry/codegraph@1.6.1");
    const program = join(modules, `@colbymchenry/codegraph-linux-${process.arch}/bin/codegraph`);
    return { cold: [program, "init"], update: [program, "sync"] };
  },
  "code-review-graph"() {
    const environment = join(benchDir, "code-review-graph");
    const program = join(environment, "bin/code-review-graph");
    if (!existsSync(program)) {
      run("python3", ["-m", "venv", environment]);
      run(join(environment, "bin/pip"), ["install", "--quiet", "code-review-graph==2.3.9"]);
    }
    return { cold: [program, "build"], update: [program, "update", "--base", "HEAD"] };
  },
};

/** The first three add a function, which changes what the file offers to the others. */
const edits = {
  "One file (TS)": [
    "rxjs/src/internal/operators/map.ts",
    (n) => `\nexport function added${n}() { return map(String); }\n`,
  ],
  "One hub (TS)": ["effect/src/Function.ts", (n) => `\nexport function added${n}() { return identity(1); }\n`],
  "One file (Python)": ["cpython/textwrap.py", (n) => `\ndef added${n}():\n    return dedent("")\n`],
  "One call (Python)": ["cpython/textwrap.py", (n) => `\ndedent("${n}")\n`],
  "One comment (TS)": ["rxjs/src/internal/operators/map.ts", (n) => `// ${n}\n`],
};

const corpus = buildCorpus(values.corpus);
const names = values.only?.split(",") ?? Object.keys(tools);
const commands = names.map((name) => tools[name]());
console.log(`${availableParallelism()} cores, ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0]}\n`);
console.log("| Tool | Run | Wall s | CPU s | Peak MB |\n|---|---|--:|--:|--:|");
const results = {};
for (const [index, name] of names.entries()) results[name] = await measureTool(name, commands[index]);
if (results.redhanded && results.codegraph) judge(results.redhanded, results.codegraph);

async function measureTool(name, { cold, update }) {
  const home = mkdtempSync(join(benchDir, "run-"));
  const cwd = join(home, "corpus");
  const quiet = {
    DO_NOT_TRACK: "1",
    CODEGRAPH_TELEMETRY: "0",
    CODEGRAPH_NO_UPDATE_CHECK: "1",
    CODEGRAPH_NO_DAEMON: "1",
  };
  const options = { cwd, env: { PATH: process.env.PATH, HOME: home, ...quiet } };
  const git = (...args) => run("git", ["-c", "user.name=b", "-c", "user.email=b@example.com", ...args], options);
  const rows = {};
  function report(label, samples) {
    const middle = (key) => samples.map((sample) => sample[key]).sort((a, b) => a - b)[samples.length >> 1];
    const [wall, cpu, peakMb] = ["wall", "cpu", "peakMb"].map(middle);
    rows[label] = { wall, peakMb };
    console.log(`| ${name} | ${label} | ${wall.toFixed(2)} | ${cpu.toFixed(2)} | ${Math.round(peakMb)} |`);
  }
  async function repeat(before) {
    const samples = [];
    for (let round = 0; round < Number(values.repeats); round++) {
      before?.(round);
      samples.push(await measure(update, options));
    }
    return samples;
  }

  try {
    cpSync(corpus, cwd, { recursive: true });
    // Git rereads files that are as new as its index, on every status.
    await sleep(2500);
    git("init", "--quiet");
    git("add", ".");
    git("commit", "--quiet", "--message", "Corpus");
    report("Cold", [await measure(cold, options)]);
    report("No change", await repeat());
    for (const [label, [file, text]] of Object.entries(edits)) {
      report(label, await repeat((round) => appendFileSync(join(cwd, file), text(round))));
      git("commit", "--quiet", "--message", label, file);
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
  return rows;
}

/** Peak memory is the resident size of the whole process tree, sampled every 25 ms. */
async function measure([program, ...args], options) {
  const [start, cpuBefore] = [performance.now(), childrenCpuSeconds()];
  const child = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr = (stderr + chunk).slice(-2000);
  });
  let peakMb = 0;
  const sampler = setInterval(() => {
    peakMb = Math.max(peakMb, residentMb(child.pid));
  }, 25);
  const [code] = await once(child, "exit");
  clearInterval(sampler);
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}\n${stderr}`);
  return { wall: (performance.now() - start) / 1000, cpu: childrenCpuSeconds() - cpuBefore, peakMb };
}

function residentMb(pid) {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return children.reduce((sum, each) => sum + residentMb(each), own);
  } catch {
    return 0; // It ended between two reads.
  }
}

function childrenCpuSeconds() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

function judge(ours, theirs) {
  const targets = [
    ["Cold time", ours.Cold.wall / theirs.Cold.wall, 1 / 5],
    ["Cold memory", ours.Cold.peakMb / theirs.Cold.peakMb, 1 / 2],
    ...["No change", ...Object.keys(edits)].map((label) => [label, ours[label].wall / theirs[label].wall, 1]),
  ];
  console.log("\n| Against codegraph | Ratio | Target | |\n|---|--:|--:|---|");
  for (const [label, ratio, limit] of targets) {
    console.log(`| ${label} | ${ratio.toFixed(2)} | ${limit} | ${ratio <= limit ? "met" : "missed"} |`);
  }
  if (targets.some(([, ratio, limit]) => ratio > limit)) process.exitCode = 1;
}
