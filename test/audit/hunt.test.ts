import { expect, test } from "vitest";
import { hunted, scriptedAgent } from "../support/cli.js";
import { commitAll, makeRepository, writeFiles } from "../support/folders.js";
import { ageBug, audit, bulkyFiles, cart, filesWith, statuses, sumBug } from "./support.js";

const passOf = (job) => /^## This job(?:: (.*))?$/m.exec(job.prompt)[1] ?? "review";
const padding = (lines: number) =>
  Array.from({ length: lines }, (_, n) => `// Line ${n}, which is only here to take up room in a job.\n`).join("");

test("files that call each other share a job, with the contracts of what they use", async () => {
  const root = makeRepository({
    "a/order.js": `import { tax } from "../z/tax.js";\nimport { log } from "../z/log.js";\nexport const order = () => log(tax());\n${padding(500)}`,
    "a/other.js": `export const other = 1;\n${padding(500)}`,
    "z/tax.js": `export function tax() {}\n${padding(500)}`,
    "z/log.js": `/** Never pass a secret. */\nexport function log(text) {}\n${padding(1000)}`,
  });
  const agent = scriptedAgent();
  await audit(root, agent);
  const hunts = agent.jobs("hunter");
  const review = hunts.find((job) => passOf(job) === "review" && job.files.includes("a/order.js"));
  expect(review.files.toSorted()).toEqual(["a/order.js", "z/tax.js"]);
  expect(review.prompt).toContain("/** Never pass a secret. */");

  const comparisons = hunts.filter((job) => passOf(job) === "places that must agree");
  expect(comparisons.map(({ files }) => files)).toEqual([["a/order.js", "z/log.js"]]);
});

test("a huge file is split between functions, and every line is shown once", async () => {
  const body = (n) =>
    `export function f${n}(x) {\n${"  use(x);\n\n".repeat(40)}  return "${"-".repeat(1500)}".trim();\n}\n`;
  const source = Array.from({ length: 60 }, (_, n) => body(n)).join("");
  const agent = scriptedAgent();
  await audit(makeRepository({ "big.js": source }), agent, "--depth", "quick", "--concurrency", "1", "big.js");
  const shown = agent
    .jobs("hunter")
    .flatMap(({ prompt }) =>
      [...prompt.matchAll(/^### big\.js \(lines (\d+)-(\d+) of/gm)].map(([, from, to]) => [+from, +to]),
    );
  expect(shown.length).toBeGreaterThan(1);
  expect(shown.map(([from]) => from)).toEqual([1, ...shown.slice(0, -1).map(([, to]) => to + 1)]);
  expect(shown.map(([, to]) => source.split("\n")[to - 1])).toEqual(shown.map(() => "}"));
  expect(shown.at(-1)[1]).toBe(source.split("\n").length - 1);
});

test("files that calculate get a formula pass, which the config can switch off", async () => {
  const interest =
    "export function interest(principal, rate, years) {\n  const growth = Math.pow(1 + rate / 100, years);\n  return Math.round(principal * growth * 100) / 100;\n}\n";
  const root = makeRepository({
    ...bulkyFiles(2),
    "src/interest.js": interest,
    "redhanded.config.json": '{"stages":{"formula":false}}',
  });
  const agent = scriptedAgent();
  const formulaJobs = () =>
    agent
      .jobs("hunter")
      .filter((job) => passOf(job) === "calculations")
      .map(({ files }) => files);
  await audit(root, agent);
  expect(formulaJobs()).toEqual([]);
  writeFiles(root, { "redhanded.config.json": "{}" });
  await audit(root, agent);
  expect(formulaJobs()).toEqual([["src/interest.js"]]);
});

test("the model of the repository is built once, puts sinks first and has each route walked", async () => {
  const root = makeRepository(bulkyFiles(3));
  const hop = (n) => ({ file: `src/m${n}.js`, line: 1, what: `hop ${n}` });
  const sinks = [
    { ...hop(2), routes: [{ name: "DELETE /things", hops: [hop(0), hop(1), { ...hop(9), file: "../outside.js" }] }] },
  ];
  const agent = scriptedAgent({ context: { purpose: "It keeps things.", sinks } });
  await audit(root, agent, "--concurrency", "1");
  const [first, , , walk] = agent.jobs("hunter");
  expect(first.files).toEqual(["src/m2.js"]);
  expect(first.prompt).toContain("It keeps things.");
  expect(walk.prompt).toContain("DELETE /things: src/m0.js:1 (hop 0) → src/m1.js:1 (hop 1)\n");

  writeFiles(root, { "src/m1.js": "export const changed = true;\n" });
  await audit(root, agent);
  expect(agent.jobs("context")).toHaveLength(1);
  writeFiles(root, { "README.md": "It does something else now.\n" });
  await audit(root, agent);
  expect(agent.jobs("context")).toHaveLength(2);
});

test("a deep hunt sends a hunter for each concern until a round finds nothing new", async () => {
  const hunter = (job) => {
    if (job.prompt.includes("Your concern is design")) return { findings: [{ ...data[1], tags: ["design"] }] };
    return { findings: job.prompt.includes("Your concern is security") ? [data[0]] : [] };
  };
  const agent = scriptedAgent({ hunter }, [ageBug, sumBug]);
  const root = makeRepository({
    ...cart,
    "ui/App.jsx": "export const App = () => null;\n",
    "test/a.test.js": "// Nothing yet.\n",
  });
  const { json } = await audit(root, agent, "--depth", "deep");
  const concerns = agent.jobs("hunter").map(({ prompt }) => /Your concern is (?:the )?([\w-]+)/.exec(prompt)?.[1]);
  expect(concerns).toEqual([
    ...[undefined, "back-end", "security", "user", "types", "tests", "design", "whatever"],
    ...["back-end", "security", "types", "design", "whatever"],
  ]);
  expect(statuses(json)).toEqual({ "Eighteen is not adult": "confirmed", "Sum subtracts": "confirmed" });
  expect((await audit(root, agent, "--depth", "deep")).json.usage.jobs).toBe(0);
});

test("a reported symptom reaches the hunter, and the files that speak of it go first", async () => {
  const files = bulkyFiles(3);
  const root = makeRepository({
    ...files,
    "src/m1.js": `${files["src/m1.js"]}// Renders the invoice.\n`,
    "symptom.txt": "The invoice is blank.",
  });
  const agent = scriptedAgent();
  await audit(root, agent, "--issue", "symptom.txt", "--max-jobs", "1");
  expect(agent.jobs()).toMatchObject([
    { files: ["src/m1.js"], prompt: expect.stringContaining("The invoice is blank.") },
  ]);
});

test("repeated runs under a budget cover everything, a file with past fixes first", async () => {
  const root = makeRepository(bulkyFiles(4));
  writeFiles(root, { "src/m3.js": `${bulkyFiles(4)["src/m3.js"]}// Mended.\n` });
  commitAll(root, "Fix a crash");
  const agent = scriptedAgent();
  const run = () => audit(root, agent, "--depth", "quick", "--max-jobs", "2");
  const first = await run();
  expect([first.exitCode, filesWith(first.json, "reviewed")]).toEqual([3, ["src/m0.js", "src/m3.js"]]);
  expect(first.stderr).toContain("will not cover tiers 1 and 2");
  const second = await run();
  expect([second.exitCode, filesWith(second.json, "reviewed").length, agent.jobs().length]).toEqual([0, 4, 4]);
});

test("--refresh reviews again only what was reviewed five runs ago", async () => {
  const root = makeRepository(cart);
  const agent = scriptedAgent();
  const jobs = [];
  for (let run = 1; run <= 7; run += 1) jobs.push((await audit(root, agent, "--refresh")).json.usage.jobs);
  expect(jobs).toEqual([1, 0, 0, 0, 0, 1, 0]);
});

test("a new version of a catalog makes the reviews of its files stale", async () => {
  const catalog = (version) =>
    `---\nid: ours\nversion: ${version}\nlanguages: [python]\n---\n- Our own typical mistake.\n`;
  const config = '{"catalogs":["ours.md"],"exclude":["ours.md"],"stages":{"toolchains":false}}';
  const root = makeRepository({
    ...cart,
    "tool.py": "x = 1\n",
    "ours.md": catalog(1),
    "redhanded.config.json": config,
  });
  const agent = scriptedAgent();
  await audit(root, agent);
  agent.forget();
  writeFiles(root, { "ours.md": catalog(2) });
  await audit(root, agent);
  expect(agent.jobs()).toMatchObject([
    { files: ["tool.py"], prompt: expect.stringContaining("Our own typical mistake.") },
  ]);
});

test("two bugs found together in one line stay two", async () => {
  const agent = scriptedAgent({
    hunter: { findings: [ageBug, hunted("src/age.js", 2, ageBug.quote, { title: "Text is compared" })] },
  });
  const { json } = await audit(makeRepository(cart), agent);
  expect(new Set(json.findings.map(({ id }) => id)).size).toBe(2);
});
