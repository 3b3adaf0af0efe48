// With `--agent host`, the jobs of every arm wait in one queue. A host reports no usage, so it is metered here.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { quoteForShell } from "../../dist/audit/desk.js";
import { auditRoles } from "../../dist/audit/roles/index.js";
import { UsageError } from "../../dist/contract/errors.js";
import { hashOf } from "../../dist/contract/hash.js";
import { chunk, sum } from "../../dist/contract/lists.js";
import { fixer } from "../../dist/fix/fixer.js";
import { storeAnswer } from "../../dist/jobs/host.js";
import { Journal } from "../../dist/jobs/journal.js";
import { estimateTokens, fenced, section } from "../../dist/jobs/prompt.js";
import { readStored, writeStored } from "../../dist/repo/stored.js";
import { environmentOf } from "./checks.mjs";
import { benchRoles } from "./roles.mjs";

/** Coding agents cut off a longer file, and a longer command output. */
const longestPart = 85_000;
const longestOutput = 30_000;

const ticketDir = (bench, ticket) => join(bench.dir, "queue", ticket);
const readTicket = (bench, ticket) => readStored(join(ticketDir(bench, ticket), "ticket.json"), 1);
const writeTicket = (bench, ticket, value) => writeStored(join(ticketDir(bench, ticket), "ticket.json"), 1, value);

/** Writes all that a fresh context needs into the job's own folder, starting from `job.md`. */
export function enqueue(bench, { name, repo }, state, job) {
  const ticket = hashOf(name, job.id).slice(0, 8);
  if (readTicket(bench, ticket)) return;
  const dir = ticketDir(bench, ticket);
  mkdirSync(dir, { recursive: true });
  const main = fileURLToPath(new URL("main.mjs", import.meta.url));
  const handIn = [process.execPath, main, "answer", ticket, "--dir", bench.dir].map(quoteForShell).join(" ");
  const [first, ...rest] = chunk(job.prompt.split("\n"), longestPart, ({ length }) => length + 8).map((lines) =>
    lines.join("\n"),
  );
  const laterParts = rest.map((text, index) => {
    writeFileSync(join(dir, `job-${index + 2}.md`), text);
    return join(dir, `job-${index + 2}.md`);
  });
  const instructions = section(
    "How to work and hand in",
    laterParts.length > 0 && `The job goes on in ${laterParts.join(" and ")}. Read all of it first.`,
    "Beyond the job's own text, read and run everything through this shell, which starts in the repository. Look at nothing outside the repository, and use no network, search or other agent.",
    fenced(`${quoteForShell(join(dir, "sh"))} <<'COMMANDS'\n…\nCOMMANDS`, "sh"),
    `Write your JSON answer to ${join(dir, "answer.json")} and run \`${handIn}\`. Correct it if it is refused. Your last message is just "done".`,
  );
  writeFileSync(join(dir, "job.md"), `${first}\n\n${instructions}\n`);
  writeFileSync(join(dir, "sh"), meteredShell(dir, job.cwd, repo), { mode: 0o755 });
  writeTicket(bench, ticket, {
    name,
    state,
    id: job.id,
    role: job.role,
    promptLength: job.prompt.length,
    queuedAt: Date.now(),
  });
}

function meteredShell(dir, cwd, repo) {
  const variables = Object.entries(environmentOf(repo)).map(
    ([name, value]) => `export ${name}=${quoteForShell(value)}`,
  );
  return `#!/bin/bash
${variables.join("\n")}
commands=$(cat)
cd ${quoteForShell(cwd)} || exit
printf '%s\\n' "$commands" >>${quoteForShell(join(dir, "typed"))}
bash -c "$commands" </dev/null 2>&1 | { head -c ${longestOutput}; [ "$(wc -c)" -eq 0 ] || echo "[cut off]"; } | tee -a ${quoteForShell(join(dir, "shown"))}
`;
}

/** The jobs that wait, oldest first. */
export function waitingJobs(bench) {
  const queue = join(bench.dir, "queue");
  return (existsSync(queue) ? readdirSync(queue) : [])
    .map((ticket) => ({ ...readTicket(bench, ticket), ticket, file: join(ticketDir(bench, ticket), "job.md") }))
    .filter(({ state, id }) => state && new Journal(state).get(id)?.state === "pending")
    .sort((a, b) => a.queuedAt - b.queuedAt);
}

/** Starts the job's clock. */
export function take(bench, ticket) {
  writeTicket(bench, ticket, { ...readTicket(bench, ticket), takenAt: Date.now() });
}

/** Stores the answer with its time, and with the text that went into and out of the model as its tokens. */
export function handIn(bench, ticket) {
  const taken = readTicket(bench, ticket);
  if (!taken) throw new UsageError(`There is no job ${ticket}.`, "`npm run bench:bugs -- jobs` lists them.");
  const { state, id, promptLength, takenAt } = taken;
  const textOf = (name) => {
    const path = join(ticketDir(bench, ticket), name);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  };
  const setAside = storeAnswer({ state }, [...auditRoles, fixer, ...benchRoles], id, textOf("answer.json"));
  const journal = new Journal(state);
  const entry = journal.get(id);
  // An answer that a script built was typed once, as that script.
  const written = [textOf("typed"), textOf("typed").includes("answer.json") ? "" : JSON.stringify(entry.answer)];
  const spend = {
    inputTokens: estimateTokens(promptLength + textOf("shown").length),
    outputTokens: estimateTokens(sum(written, ({ length }) => length)),
    costUsd: null,
  };
  journal.put({ ...entry, spend, durationMs: takenAt && Date.now() - takenAt });
  return setAside;
}
