import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { changesBetween } from "../../action/changes.mjs";
import { UsageError } from "../../src/contract/errors.js";
import { describe } from "../../src/farm/description.js";
import { whyTaken } from "../../src/farm/duplicates.js";
import { describeEnding, farmHistory, mendHistory, record } from "../../src/farm/history.js";
import { isRepositoryName, originOf } from "../../src/farm/options.js";
import { policyOf } from "../../src/farm/policy.js";
import { scoreOf } from "../../src/farm/rank.js";
import { getIssue, repositoryOf } from "../../src/farm/upstream.js";
import { linesChanged } from "../../src/fix/attempt.js";
import { inert } from "../../src/fix/commits.js";
import { contractChange } from "../../src/fix/contract.js";
import { statusOf } from "../../src/fix/git-reads.js";
import { farmHome } from "../../src/jobs/folders.js";
import { add } from "../fix/support.js";
import { commitAll, git, makeRepository, writeFiles } from "../support/folders.js";
import { damaged, holds } from "../support/properties.js";

const textOf = (...parts: string[]) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 14 }).map((some) => some.join(""));
const name = fc.stringMatching(/^[a-z][\w-]{0,8}\/[a-z][\w-]{0,8}$/);
const number = fc.integer({ min: 1, max: 99_999 });
const answering = (data: unknown) => ({ request: async () => ({ data, headers: {} }) });
const policy = damaged(
  "# Contributing\n\nAI tools are *fine*, but a human must\nreview each line. Add `Assisted-by:`.\n\n## Security\n\nWrite to a@example.test.\n",
  "We do not accept:\n\n- Tabs\n- Code from LLMs\n\n<!-- Ping @kim -->\n## Tests for #12\n```sh\n# npm test\n```\n- [x] I signed the CLA,\n  @kim\n- [ ] No AI was used\n",
);

test("a source is read back from each way of writing it", () => {
  const ways = ["R#N", "R/issues/N", "https://github.com/R/issues/N/", "https://github.com/R/issues/N?a=b#top"];
  return holds(
    fc.property(name, number, fc.constantFrom(...ways), (repository, number, way) => {
      const issue = way.replace("N", String(number)).replace("R", repository);
      expect(originOf({ issue })).toEqual({ kind: "issue", repository, number });
    }),
  );
});

test("any source is a search or a name that is safe in a path", () =>
  holds(
    fc.property(damaged("https://github.com/a/b.git", "a/b#12", "a/../b"), (source) => {
      const origin = originOf({ words: [source] });
      if (origin.kind === "search") expect(origin.words).toBe(source.trim());
      else expect(join("/clones", origin.repository)).toBe(`/clones/${origin.repository}`);
    }),
  ));

test("a policy cites a line that exists, whatever its line endings", () =>
  holds(
    fc.property(policy, fc.constantFrom("CONTRIBUTING.md", "README.md", "SECURITY.md"), (written, file) => {
      const text = written.replaceAll("\r", "");
      const read = policyOf([{ file, text }]);
      expect(policyOf([{ file, text: text.replaceAll("\n", "\r\n") }])).toEqual(read);
      expect(read.citation === undefined).toBe(read.ai === "silent");
      if (read.citation) expect(text.split("\n")[read.citation.line - 1].trim()).not.toBe("");
    }),
  ));

test("no other text takes back a refusal", () =>
  holds(
    fc.property(policy, policy, (before, after) => {
      const text = `${before}\n\n# Rules\n\nWe do not accept AI-generated code.\n\n${after}`;
      expect(policyOf([{ file: "CONTRIBUTING.md", text }]).ai).toBe("refused");
    }),
  ));

test("whatever the template, a description discloses once, ticks no pledge and names only its issue", () =>
  holds(
    fc.property(policy, (template) => {
      const { body } = describe({ fixed: [add], policy: { template }, issue: 3, tool: "redhanded" });
      expect(body.match(/AI disclosure: /g)).toHaveLength(1);
      expect(body.match(/#\d+/g)).toEqual(["#3"]);
      expect(body).not.toMatch(/^- \[x\] .*(CLA|No AI)/m);
    }),
  ));

test("inert text is one line that orders nothing, and loses no word", () =>
  holds(
    fc.property(textOf("@", "kim", "#", "12", "GH-", "/pull/", "[", "]", "skip", " ", "ci", "`", "\n"), (text) => {
      const written = inert(text);
      expect(written).not.toMatch(/\n|(#|\bGH-|\/pull\/)\d|\[(skip ci|ci skip)\]/);
      if (!text.includes("`")) expect(written).not.toMatch(/(?<!\w)@\w/);
      expect(written.replace(/[\s()[\]]/g, "")).toBe(text.replace(/[\s[\]]/g, ""));
    }),
    2000,
  ));

test("a pull request takes only the issue that it names", () => {
  const ways = ["Fixes #N.", "(GH-N)", "R#N", "https://example.test/R/issues/N"];
  return holds(
    fc.asyncProperty(name, number, fc.constantFrom(...ways), async (repository, number, way) => {
      const takes = async (where: string, named: string) => {
        const pull = { number: 1, state: "open", title: "", body: way.replace("N", named).replace("R", where) };
        return (await whyTaken(answering([]), repository, { number }, [pull])) !== undefined;
      };
      expect(await takes(repository, `${number}`)).toBe(true);
      expect(await takes(repository, `${number}0`)).toBe(false);
      expect(await takes(`x${repository}`, `${number}`)).toBe(!way.includes("R"));
    }),
  );
});

test("any reply is an issue that can be ranked, or a usage error", () => {
  const fields = ["title", "body", "labels", "type", "assignees", "repository_url", "html_url"];
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), damaged("https://example.test/repos/a/b"));
  const reply = fc.record(
    { number, ...Object.fromEntries(fields.map((field) => [field, value])) },
    { requiredKeys: [] },
  );
  return holds(
    fc.asyncProperty(reply, async (data) => {
      const reading = getIssue(answering(data), "a/b", 1);
      if (!data.number)
        return reading.then(
          () => false,
          (error) => error instanceof UsageError,
        );
      const issue = await reading;
      expect(isRepositoryName(repositoryOf(issue) ?? "a/b")).toBe(true);
      expect(scoreOf({ stargazers_count: 0 }, issue, []).score).toBeGreaterThan(0);
    }),
  );
});

test("a damaged line of the history costs only itself", () => {
  const sound = '{"version":1,"at":"2020-01-01","event":"ended","target":"a/b","detail":"","outcome":"draft"}';
  mkdirSync(farmHome().root, { recursive: true });
  return holds(
    fc.property(
      damaged(sound).filter((line) => !/"version":(?!1,)[\d.e]+,/.test(line)),
      (line) => {
        writeFileSync(join(farmHome().root, "history.jsonl"), `${sound}\n${line}`);
        mendHistory();
        record({ event: "started", detail: "" });
        const events = farmHistory();
        expect([events[0], events.at(-1).event]).toEqual([JSON.parse(sound), "started"]);
        for (const event of events) expect(describeEnding(event)).toContain("the history has seen it");
      },
    ),
  );
});

test("a further parameter changes a contract only if it is required", () => {
  const parameter = fc.constantFrom("a", "b = [1, 2]", "c = ')'", "{ d, e }", "f: (x, y) => void", 'g = "\\","');
  const graph = (parameters: string[]) => ({
    symbols: () => [{ name: "f", kind: "function", exported: true, signature: `f(${parameters.join(", ")})` }],
  });
  return holds(
    fc.property(fc.array(parameter), (old) => {
      const changes = (added: string) => contractChange(graph(old), graph([...old, added]), ["a"]) !== undefined;
      expect(["z", "z = 1", "z?: T", "...z"].map(changes)).toEqual([true, false, false, false]);
    }),
  );
});

test("git agrees on what a change adds, counts and is called", () => {
  const [root, start] = [makeRepository(), process.cwd()];
  process.chdir(root);
  onTestFinished(() => process.chdir(start));
  const lines = fc.array(fc.constantFrom("a", "b", "-- c", "++ d", "@@ -1 +1 @@", ""), { minLength: 1 });
  const file = fc.constantFrom("a.js", "-b c.js", 'ü"d.js');
  let round = 0;
  return holds(
    fc.asyncProperty(lines, lines, file, async (before, after, file) => {
      const added = `new ${round++}`;
      writeFiles(root, { [file]: `${before.join("\n")}\n` });
      commitAll(root);
      writeFiles(root, { [file]: `${[...after, added].join("\n")}\n` });
      expect(await statusOf(root)).toEqual([{ code: " M", path: file }]);
      commitAll(root);
      const [plus, minus] = git(root, "diff", "--numstat", "HEAD^").split("\t").map(Number);
      expect(linesChanged(git(root, "diff", "HEAD^"))).toBe(plus + minus);
      const place = { file, startLine: after.length + 1, endLine: after.length + 1 };
      const isNew = (fork: string) => changesBetween(fork, "HEAD").introduces(place);
      expect([isNew("HEAD^"), isNew("HEAD")]).toEqual([true, false]);
    }),
    10,
  );
});
