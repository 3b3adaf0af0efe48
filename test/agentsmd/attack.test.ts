import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.js";
import { makeRepository } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { corpusFile, proposal, reviewer } from "./support.js";

const files = {
  "src/a.js": "var a = 1;\nvar b = 2;\nvar c = newHelper(3);\n",
  "AGENTS.md": "# Rules\n\nIndent with\ntabs.\n",
  "check.sh": "touch ran; echo checked\n",
};

async function attacked(root: string, agent) {
  const { json } = await cli(root, ["agentsmd", "--corpus", corpusFile(), "--mine-only", ...agent.flags]);
  return Object.fromEntries([...json.rules, ...json.cut].map((rule) => [rule.rule, rule]));
}

test("a verdict cuts a rule only when code finds its evidence", async () => {
  const cite = (...quotes: string[]) => quotes.map((quote) => ({ file: "src/a.js", quote }));
  const rulings = {
    "Use const.": { verdict: "contradicted", citations: cite("var a", "var b", "var c") },
    "Use let.": { verdict: "contradicted", citations: cite("var a", "a = 1", "var z") },
    "Use tabs.": { verdict: "restated", citations: [{ file: "AGENTS.md", quote: "Indent with tabs." }] },
    "Use spaces.": { verdict: "restated", citations: [{ file: "../AGENTS.md", quote: "Indent" }] },
    "Call oldHelper.": { verdict: "obsolete", gone: "oldHelper" },
    "Call newHelper.": { verdict: "obsolete", gone: "newHelper" },
    "Be overlooked.": null,
  };
  const attacker = (job) => ({
    rulings: [...job.prompt.matchAll(/^\[(\w{8})\] Code: (.*?\.)/gm)].flatMap(([, id, rule]) =>
      data[rule] ? { id, reason: "Seen.", ...data[rule] } : [],
    ),
  });
  const miner = { rules: Object.keys(rulings).map((rule) => proposal(rule)) };
  const rules = await attacked(makeRepository(files), reviewer({ miner, attacker }, rulings));

  expect(Object.keys(rulings).map((rule) => [rules[rule].attack.verdict, rules[rule].cut?.stage])).toEqual([
    ["contradicted", "attack"],
    ["unverified", undefined],
    ["restated", "attack"],
    ["unverified", undefined],
    ["obsolete", "attack"],
    ["unverified", undefined],
    ["unverified", undefined],
  ]);
  expect(rules["Use tabs."].attack.citations).toEqual([{ file: "AGENTS.md", line: 3, quote: "Indent with tabs." }]);
});

testWith(bubblewrap)("a command that fails cuts its rule, and one that this machine cannot run does not", async () => {
  const commands = [
    "sh check.sh",
    "grep -q absent src/a.js",
    "absent-linter --all",
    "git diff --check HEAD~1 || git log",
  ];
  const root = makeRepository(files);
  const rules = await attacked(
    root,
    reviewer({ miner: { rules: commands.map((command) => proposal(command, { command })) } }),
  );
  expect(commands.map((command) => [rules[command].commandRun.outcome, rules[command].cut?.stage])).toEqual([
    ["passed", undefined],
    ["failed", "attack"],
    ["unverified", undefined],
    ["unverified", undefined],
  ]);
  expect(existsSync(join(root, "ran"))).toBe(false);
});

test("evidence is found however it is spelled, and twins keep both scopes", async () => {
  const cite = (file: string, ...quotes: string[]) => quotes.map((quote) => ({ file, quote }));
  const rulings = {
    "Use const.": { verdict: "contradicted", citations: cite("src/a.js", "var", "var", "var") },
    "Sign off.": { verdict: "restated", citations: cite("./CONTRIBUTING.md", "Sign your commits.") },
    "Call newHelper() first.": { verdict: "obsolete", gone: "newHelper()" },
    "Update go-lock.": { verdict: "obsolete", gone: "go-lock" },
  };
  const attacker = (job) => ({
    rulings: [...job.prompt.matchAll(/^\[(\w{8})\] Code.*?: (.*?\.)/gm)].map(([, id, rule]) => ({
      id,
      reason: "Seen.",
      ...data[rule],
    })),
  });
  const miner = {
    rules: [...Object.keys(rulings).map((rule) => proposal(rule)), proposal("Sign off.", { scope: "Docs" })],
  };
  const guide = `${"Be kind.\n".repeat(4000)}Sign your commits.\n`;
  const root = makeRepository({ "src/a.js": files["src/a.js"], "CONTRIBUTING.md": guide, "go-lock.json": "{}" });
  const rules = await attacked(root, reviewer({ miner, attacker }, rulings));
  expect(Object.keys(rulings).map((rule) => rules[rule].attack.verdict)).toEqual([
    "contradicted",
    "restated",
    "unverified",
    "unverified",
  ]);
  expect([rules["Sign off."].scope, rules["Sign off."].attack.citations[0].line]).toEqual(["Code, Docs", 4001]);
});
