// The parsers of the agents, the installer and the fleet.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import * as claude from "../../src/agents/cli/claude-output.js";
import { configFlags } from "../../src/agents/cli/codex-config.js";
import * as codex from "../../src/agents/cli/codex-output.js";
import * as gemini from "../../src/agents/cli/gemini-output.js";
import { clis } from "../../src/agents/cli/index.js";
import { blocksIn, parseSettings } from "../../src/agents/cli/json.js";
import * as opencode from "../../src/agents/cli/opencode-output.js";
import { readUserFile } from "../../src/agents/cli/program.js";
import { brief, classify, retryAfterIn, waitIn } from "../../src/agents/failure.js";
import { splitModel } from "../../src/agents/models.js";
import type { Exited } from "../../src/agents/process.js";
import { strictSchema } from "../../src/agents/strict-schema.js";
import { UsageError } from "../../src/contract/errors.js";
import type { Job } from "../../src/contract/job.js";
import { nameOf, planRepos, readRepoList } from "../../src/fleet/repos.js";
import { type Secrets, seal, unsealer } from "../../src/fleet/worker/seal.js";
import { agentsSection } from "../../src/install/agents-section.js";
import { projectSite } from "../../src/install/places.js";
import type { Receipt } from "../../src/install/receipt.js";
import { makeFolder } from "../support/folders.js";
import { damaged, holds } from "../support/properties.js";

const anyText = fc.string({ unit: "binary" });
const word = fc.stringMatching(/^[a-z][a-z0-9]{0,8}$/);
const textOf = (...parts: string[]) => fc.string({ unit: fc.constantFrom(...parts), maxLength: 20 });
const folder = makeFolder();
const price = { input: 1, output: 1 };

/** How each CLI prints an answer that took 10 tokens in and 2 out, and how that is read. */
const outputs = {
  claude: {
    read: (exited: Exited) => claude.replyFrom(clis.claude, exited, { name: "claude" }),
    events: (text: string) => [
      { type: "assistant", message: { id: "m", content: [{ type: "text", text }], usage: { input_tokens: 10 } } },
      {
        type: "result",
        is_error: false,
        result: text,
        api_error_status: null,
        modelUsage: { m: { inputTokens: 4, cacheReadInputTokens: 6, outputTokens: 2 } },
      },
    ],
  },
  codex: {
    read: (exited: Exited) => codex.replyFrom(clis.codex, exited, price),
    events: (text: string) => [
      { type: "item.completed", item: { type: "agent_message", text } },
      { type: "turn.completed", usage: { input_tokens: 10, cached_input_tokens: 6, output_tokens: 2 } },
    ],
  },
  opencode: {
    read: (exited: Exited) => opencode.replyFrom(clis.opencode, exited, price, true),
    events: (text: string) => [
      { type: "text", part: { messageID: "m", text } },
      {
        type: "step_finish",
        part: { messageID: "m", reason: "stop", tokens: { input: 4, output: 2, cache: { read: 6 } } },
      },
    ],
  },
  gemini: {
    read: (exited: Exited) => gemini.replyFrom(clis.gemini, exited, { prompt: "" } as Job, price),
    events: (text: string) => [{ response: text, stats: { models: { m: { tokens: { prompt: 10, candidates: 2 } } } } }],
  },
};
const printed = (events: unknown[]) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

test.each(Object.entries(outputs))("%s's answer is read whole, whatever it says", (_, { read, events }) => {
  holds(
    fc.property(anyText, anyText, (text, stderr) => {
      expect(read({ kind: "exited", code: 0, stdout: printed(events(text)), stderr })).toMatchObject({
        kind: "answered",
        text,
        spend: { inputTokens: 10, outputTokens: 2 },
      });
    }),
  );
});

test.each(Object.entries(outputs))("%s's damaged output still gives a sound reply", (_, { read, events }) => {
  const retyped = fc.tuple(fc.nat(25), fc.jsonValue()).map(([place, odd]) => {
    let seen = 0;
    const swapped = JSON.stringify({ all: events("{}") }, (_, value) => (seen++ === place + 2 ? odd : value));
    return printed(JSON.parse(swapped).all);
  });
  const stderr = damaged(
    'at x\n{\n  "error": {\n    "message": "Oops",\n    "code": 500\n  }\n}\n',
    'message="stream error" error.error="APIError: Oops"\n',
  );
  holds(
    fc.property(
      fc.oneof(damaged(printed(events("{}"))), retyped),
      stderr,
      fc.constantFrom(0, 1, null),
      (stdout, stderr, code) => {
        const reply = read({ kind: "exited", code, stdout, stderr });
        expect(typeof (reply.kind === "answered" ? reply.text : reply.reason)).toBe("string");
        for (const amount of Object.values(reply.spend ?? {})) expect(amount ?? 0).toBeGreaterThanOrEqual(0);
      },
    ),
  );
});

test("indented JSON is found among other lines", () => {
  const object = fc.dictionary(word, fc.jsonValue(), { minKeys: 1 }).map((value) => JSON.stringify(value, null, 2));
  holds(
    fc.property(fc.array(fc.record({ before: word, json: object })), (blocks) => {
      const found = blocksIn(blocks.map(({ before, json }) => `{\n${before}\n${json}\n`).join(""));
      const parsed = (list: typeof blocks) => list.map(({ before, json }) => [before, JSON.parse(json)]);
      expect(parsed(found)).toEqual(parsed(blocks));
    }),
  );
});

test("Gemini's quotes of a prompt come back as the prompt had them", () => {
  holds(
    fc.property(textOf("@", ".", "/", "\\", ")", '"', " ", "a"), (prompt) => {
      const stdout = JSON.stringify({ response: JSON.stringify(gemini.escapeFolder(prompt)) });
      const reply = gemini.replyFrom(
        clis.gemini,
        { kind: "exited", code: 0, stdout, stderr: "" },
        { prompt } as Job,
        price,
      );
      expect(reply).toMatchObject({ text: JSON.stringify(prompt) });
    }),
  );
});

test("a wait is the sum of its parts, however it is written", () => {
  const units = [
    ["h", " hours", 3_600_000],
    ["m", " minutes", 60_000],
    ["s", " seconds", 1000],
    ["ms", " milliseconds", 1],
  ] as const;
  holds(
    fc.property(fc.subarray([...units], { minLength: 1 }), fc.nat(999), fc.boolean(), (parts, amount, spelt) => {
      const wait = parts.map(([short, long]) => amount + (spelt ? long : short)).join(spelt ? " " : "");
      expect(waitIn(`Limit 5. Try again in ${wait}. 7 seconds went by.`)).toBe(
        parts.reduce((total, part) => total + amount * part[2], 0),
      );
    }),
  );
});

test("any error is sorted, with one short line of reason and a wait that can be kept", () => {
  const message = damaged("Quota exceeded per minute. Please retry in 12.5s.", '\x1b[31m{"retryDelay": "3s"} 429\n');
  const header = damaged("120", "Wed, 21 Oct 2015 07:28:00 GMT");
  holds(
    fc.property(message, header, fc.constantFrom(undefined, 400, 429, 500), (message, header, status) => {
      const reply = classify({ message, status, retryAfterMs: retryAfterIn({ "retry-after": header }) }, "");
      expect(reply).toMatchObject({ reason: expect.stringMatching(/^[^\n\r]{0,700}$/) });
      const wait = (reply.kind === "busy" && reply.retryAfterMs) || 0;
      expect(Number.isFinite(wait) && wait >= 0).toBe(true);
    }),
  );
  holds(fc.property(anyText, fc.nat(2000), (text, times) => brief(text.repeat(times)).length <= 603));
});

test("a model's name splits at its first slash", () => {
  holds(
    fc.property(word, fc.array(word, { minLength: 1 }), (provider, parts) => {
      expect(splitModel([provider, ...parts].join("/"))).toEqual({ provider, model: parts.join("/") });
    }),
  );
});

test("Codex's config flags read back as TOML", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      anyText,
      fc.boolean(),
      fc.integer(),
      fc.array(tie("value")),
      fc.dictionary(word, tie("value")),
    ),
  }));
  holds(fc.property(value, (key) => void expect(parseToml(configFlags({ key })[1])).toEqual({ key })));
});

test("a user's settings file gives an object or a usage error", () => {
  const path = join(folder, "settings");
  const file = damaged('// Mine\n{ "env": { "A": "b" }, }', "3", 'model = "m"\n[model_providers.a]\nname = "A"\n');
  holds(
    fc.property(file, fc.constantFrom(parseSettings, parseToml), (text, parse) => {
      writeFileSync(path, text);
      try {
        return typeof readUserFile(path, parse) === "object";
      } catch (error) {
        return error instanceof UsageError;
      }
    }),
  );
});

test("a strict schema takes every answer that the schema takes, with nulls for what is left out", () => {
  type Case = { schema: object; value: unknown };
  const objectOf = (fields: Record<string, Case & { isLeftOut: boolean }>): Case => {
    const entries = Object.entries(fields);
    const properties = Object.fromEntries(entries.map(([name, { schema }]) => [name, schema]));
    return {
      schema: {
        type: "object",
        properties,
        required: entries.flatMap(([name, { isLeftOut }]) => (isLeftOut ? [] : name)),
      },
      value: Object.fromEntries(entries.map(([name, { value, isLeftOut }]) => [name, isLeftOut ? null : value])),
    };
  };
  const { object } = fc.letrec<{ object: Case; any: Case }>((tie) => ({
    object: fc
      .dictionary(
        word,
        fc.tuple(tie("any"), fc.boolean()).map(([field, isLeftOut]) => ({ ...field, isLeftOut })),
        { maxKeys: 3 },
      )
      .map(objectOf),
    any: fc.oneof(
      { maxDepth: 2 },
      word.map((value) => ({ schema: { type: "string", const: value }, value })),
      fc.nat().map((value) => ({ schema: { anyOf: [{ type: "integer", minimum: 0 }, { type: "null" }] }, value })),
      tie("any").map(({ schema, value }) => ({ schema: { type: "array", items: schema }, value: [value] })),
      tie("object"),
    ),
  }));
  const ajv = new Ajv({ strict: false });
  holds(
    fc.property(object, ({ schema, value }) => {
      const accepts = ajv.compile(strictSchema(schema));
      expect([accepts(value), accepts({ ...(value as object), EXTRA: 1 })]).toEqual([true, false]);
    }),
    50,
  );
});

test("a list of repositories is read through its comments and line endings", () => {
  const repo = fc.oneof(
    fc.tuple(
      word.map((name) => `https://example.test/${name}.git`),
      fc.constantFrom("", " #old", "\t# old", " #"),
    ),
    fc.tuple(
      word.map((name) => `./${name} #1/c#`),
      fc.constantFrom("", " # old", " #"),
    ),
  );
  holds(
    fc.property(fc.array(repo), fc.constantFrom("\n", "\r\n", "\r", "\n\n  # a: b\n"), (lines, between) => {
      writeFileSync(join(folder, "list"), lines.map((parts) => ` ${parts.join("")}`).join(between));
      expect(readRepoList("list", folder).repos).toEqual(lines.map(([address]) => address));
    }),
  );
});

test("no part of a URL's password is planned or announced", () => {
  const password = fc.array(textOf("1", "/", "@", ":", "?", "#", "%", " ", "x", "["), { minLength: 2, maxLength: 3 });
  holds(
    fc.property(fc.constantFrom("https", "ssh"), password, (scheme, parts) => {
      const said: unknown[] = [];
      const line = `${scheme}://me:${parts.join("SECRET")}x@example.test/a.git`;
      const planned = planRepos([line], "/", (event) => said.push(event));
      expect(JSON.stringify([planned, said])).not.toContain("SECRET");
    }),
  );
});

test("any line is planned or has failed, and names a plain folder", () => {
  holds(
    fc.property(
      damaged("https://me:pw@example.test:8443/a.git?x=1", "git@example.test:org/a.git", "../a/.git/"),
      (line) => {
        const [{ status, address }] = planRepos([line], "/", () => {});
        expect(["queued", "failed"]).toContain(status);
        expect(nameOf(address)).toMatch(/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,49}$/u);
      },
    ),
  );
});

test("sealing hides a repository's secrets, and unsealing restores the text", () => {
  const secret = fc
    .string({ unit: fc.constantFrom(..."QZ$&(.\\"), minLength: 1, maxLength: 6 })
    .map((end) => `Q${end}`);
  holds(
    fc.property(fc.uniqueArray(secret, { minLength: 1 }), textOf(" ", "\n", "[masked]", "é", "("), (found, filler) => {
      const secrets: Secrets = found.map((text, index) => [text, `[masked](0123456789ab.${index})`]);
      const value = { quote: found.join(`${filler} `) };
      const sealed = seal(value, secrets);
      expect(sealed.quote).not.toContain("Q");
      expect(unsealer(secrets)(sealed)).toEqual({ value, isWhole: true });
    }),
  );
});

test("the section of AGENTS.md is found once written, and taking it out restores every byte", async () => {
  const site = await projectSite(folder);
  const path = join(folder, "AGENTS.md");
  const own = textOf("\n", "\r\n", "\r", "# A", "## B", "## Bug audit skills", "```", "<!-- ", "-->", "\xe9", "$&");
  holds(
    fc.property(own, (text) => {
      const receipt: Receipt = { version: 1, files: {}, made: [] };
      writeFileSync(path, text, "latin1");
      agentsSection(site, receipt).put();
      const written = agentsSection(site, receipt);
      written.take();
      expect([written.state, readFileSync(path, "latin1")]).toEqual(["current", text]);
    }),
  );
});
