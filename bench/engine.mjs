// The engine's own cost, with an agent that answers at once. After a build, on Linux:
//   node bench/engine.mjs [--shape tree|flat|hub] [--findings <share of files>] [--agent command|host|none] [files…]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    shape: { type: "string", default: "tree" },
    findings: { type: "string", default: "0.1" },
    agent: { type: "string", default: "command" },
  },
});
const instantAgent = `perl '${fileURLToPath(new URL("engine-agent.pl", import.meta.url))}'`;

/** `flat` puts every module in one folder, and in `hub` they all call the first. */
const folderOf = (n) => (options.shape === "flat" ? "src" : `part${Math.floor(n / 50)}`);
const usedBy = (n) => (options.shape === "hub" ? 0 : Math.floor(n / 2));
const hasBug = (n) => Math.floor((n + 1) * options.findings) > Math.floor(n * options.findings);

/** About 80 lines that call into another module, so that the graph and every pass have work to do. */
function moduleSource(n) {
  const used = usedBy(n);
  const step = (k) => `/** Step ${k} of module ${n}. */
export function step${n}_${k}(order, rate) {
  if (!order.lines${(n + k) % 97}) throw new Error("Module ${n} needs lines at step ${k}");
  let total = ${n === 0 ? 0 : `step${used}_0(order, rate)`};
  for (const line of order.items) {
    total += line.price * line.count${(n * 7 + k) % 89};
  }
  return Math.round(total * rate) / ${k + 1};
}
`;
  const header = n === 0 ? "" : `import { step${used}_0 } from "../${folderOf(used)}/m${used}.js";\n\n`;
  const bug = hasBug(n) ? `\nexport const isWrong${n} = (age) => age > ${n};\n` : "";
  return header + Array.from({ length: 8 }, (_, k) => step(k)).join("\n") + bug;
}

/** Resident megabytes of a process and all that it started. */
function treeMemory(pid) {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
    );
    return children.reduce((total, child) => total + treeMemory(child), own);
  } catch {
    return 0;
  }
}

/** Of every process that this one has waited for. Linux counts in hundredths of a second. */
function childCpuSeconds() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

async function measure(label, root, cache) {
  const [started, cpuBefore] = [performance.now(), childCpuSeconds()];
  const agent = options.agent === "command" ? ["--agent-command", instantAgent] : ["--agent", options.agent];
  const args = [cli, "audit", ...agent, "--json", "--quiet"];
  const child = spawn(process.execPath, args, {
    cwd: root,
    env: { ...process.env, XDG_CACHE_HOME: cache },
    stdio: ["ignore", "pipe", "inherit"],
  });
  let peak = 0;
  const sampler = setInterval(() => {
    peak = Math.max(peak, treeMemory(child.pid));
  }, 100);
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]);
  clearInterval(sampler);
  const seconds = [(performance.now() - started) / 1000, childCpuSeconds() - cpuBefore].map((each) => each.toFixed(1));
  const { status, usage, findings } = JSON.parse(output);
  if (status !== (options.agent === "host" ? "waiting" : "complete")) throw new Error(`The audit ended ${status}.`);
  console.log(`| ${[label, usage.jobs, findings.length, ...seconds, Math.round(peak)].join(" | ")} |`);
}

console.log("| Run | Jobs | Findings | Seconds | CPU seconds | Peak MB, all processes |\n|---|--:|--:|--:|--:|--:|");
for (const files of positionals.length > 0 ? positionals.map(Number) : [2_000, 20_000, 50_000]) {
  const scratch = mkdtempSync(join(tmpdir(), "redhanded-bench-"));
  const root = join(scratch, "repository");
  try {
    mkdirSync(root);
    // A host would be asked for the model of the repository first, and for nothing else until it had answered.
    if (options.agent === "host") writeFileSync(join(root, "redhanded.config.json"), '{"stages":{"context":false}}');
    for (let n = 0; n < files; n += 1) {
      const folder = join(root, folderOf(n));
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `m${n}.js`), moduleSource(n));
    }
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args], {
        cwd: root,
      });
    git("init", "-q");
    git("add", "-A");
    git("commit", "-qm", "Start");
    await measure(`${files} files, first audit`, root, join(scratch, "cache"));
    await measure(`${files} files, unchanged`, root, join(scratch, "cache"));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
