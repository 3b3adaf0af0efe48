// The engine's own cost, with an agent that answers at once: `node bench/engine.mjs [files…]`, after a build. Linux only.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const instantAgent = `cat >/dev/null; echo '{"findings":[],"rulings":[]}'`;

/** About 80 lines that call into another module, so that the graph and every pass have work to do. */
function moduleSource(n) {
  const used = Math.floor(n / 2);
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
  const header = n === 0 ? "" : `import { step${used}_0 } from "../part${Math.floor(used / 50)}/m${used}.js";\n\n`;
  return header + Array.from({ length: 8 }, (_, k) => step(k)).join("\n");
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

async function measure(label, root, cache) {
  const started = performance.now();
  const args = [cli, "audit", "--agent-command", instantAgent, "--json", "--quiet"];
  const child = spawn(process.execPath, args, {
    cwd: root,
    env: { ...process.env, XDG_CACHE_HOME: cache },
    stdio: ["ignore", "pipe", "inherit"],
  });
  let peak = 0;
  const sampler = setInterval(() => {
    peak = Math.max(peak, treeMemory(child.pid));
  }, 50);
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]);
  clearInterval(sampler);
  const { status, usage } = JSON.parse(output);
  if (status !== "complete") throw new Error(`The audit ended ${status}.`);
  console.log(
    `| ${label} | ${usage.jobs} | ${((performance.now() - started) / 1000).toFixed(1)} | ${Math.round(peak)} |`,
  );
}

console.log("| Run | Jobs | Seconds | Peak MB, all processes |\n|---|--:|--:|--:|");
for (const files of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2_000, 20_000]) {
  const scratch = mkdtempSync(join(tmpdir(), "redhanded-bench-"));
  const root = join(scratch, "repository");
  try {
    for (let n = 0; n < files; n += 1) {
      const folder = join(root, `part${Math.floor(n / 50)}`);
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
