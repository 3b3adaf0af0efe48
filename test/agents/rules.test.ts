// The parts that need no process or server.
import { expect, test } from "vitest";
import { z } from "zod";
import { keepVariables } from "../../src/agents/cli/environment.js";
import { classify } from "../../src/agents/failure.js";
import { agentSettingsSchema } from "../../src/agents/settings.js";
import { strictSchema } from "../../src/agents/strict-schema.js";

test.each([
  [400, "Your credit balance is too low to access the API.", "exhausted", undefined],
  [402, "Insufficient Balance", "exhausted", undefined],
  [undefined, "You've hit your usage limit. Try again at 5pm.", "exhausted", undefined],
  [429, "You've hit your weekly limit", "exhausted", undefined],
  [429, "You exceeded your current quota. GenerateRequestsPerDayPerProject", "exhausted", undefined],
  [429, "You exceeded your current quota. GenerateRequestsPerMinute. Please retry in 12.5s.", "busy", 12_500],
  [429, "Rate limit reached for tokens per min. Please try again in 250ms.", "busy", 250],
  [429, "Request too large for this model on tokens per min", "failed", undefined],
  [529, "Overloaded", "busy", undefined],
  [undefined, "read ECONNRESET", "busy", undefined],
  [400, "API key not valid. Please pass a valid API key.", "misconfigured", undefined],
  [400, "The model `old` has been decommissioned", "misconfigured", undefined],
  [400, "the request exceeds the available context size", "failed", undefined],
  [403, "Your input was flagged for violence", "failed", undefined],
  [400, "Something new", "failed", undefined],
  [undefined, "Quota exceeded for requests per minute", "busy", undefined],
  [429, "You exceeded your current quota, limit: 20. Please retry in 23.5s.", "busy", 23_500],
  [429, "You exceeded your current quota, limit: 0. Please retry in 23.5s.", "exhausted", undefined],
  [429, "Quota exceeded. RequestsPerMinute, RequestsPerDay. Please retry in 23s.", "exhausted", undefined],
  [429, "You have exhausted your capacity on this model. Your quota will reset after 2h5m.", "exhausted", undefined],
  [429, "You have exhausted your capacity on this model. Your quota will reset after 8s.", "busy", 8000],
  [429, "Rate limit reached. Please try again in 1m30.5s. 3 hours remain.", "busy", 90_500],
  [429, "Too many requests. Try again in 3 hours and 1 minute", "busy", 10_860_000],
  [429, "Server is temporarily limiting requests (not your usage limit)", "busy", undefined],
  [429, "You've reached your rate limit.", "busy", undefined],
  [429, "You're out of extra usage", "exhausted", undefined],
  [429, "You've reached your Fable limit for this week.", "exhausted", undefined],
  [undefined, "To use Codex with your ChatGPT plan, upgrade to Plus", "exhausted", undefined],
  [
    undefined,
    "Your access token could not be refreshed. Please log out and sign in again.",
    "misconfigured",
    undefined,
  ],
  [undefined, "Login expired", "misconfigured", undefined],
  [undefined, "Flex capacity unavailable.", "busy", undefined],
])("%s %s is %s", (status, message, kind, wait) => {
  const reply = classify({ status, message }, "Log in.");
  expect([reply.kind, "retryAfterMs" in reply ? reply.retryAfterMs : undefined]).toEqual([kind, wait]);
});

const strict = (schema: z.ZodType) => strictSchema(z.toJSONSchema(schema, { target: "draft-7", io: "input" }));

test("a strict schema closes objects, requires everything and makes the optional nullable", () => {
  const closed = (properties: object) => ({
    type: "object",
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  });
  const orNull = (schema: object) => ({ anyOf: [schema, { type: "null" }] });
  expect(
    strict(
      z.object({
        pattern: z.string().min(1).describe("A keyword's name"),
        kind: z.literal("a").optional(),
        items: z.array(z.object({ line: z.int().positive().nullish() })).default([]),
      }),
    ),
  ).toEqual(
    closed({
      pattern: { type: "string", description: "A keyword's name" },
      kind: orNull({ type: "string", enum: ["a"] }),
      items: orNull({ type: "array", items: closed({ line: orNull({ type: "integer" }) }) }),
    }),
  );
});

test("a strict schema keeps references", () => {
  const word = z.string().meta({ id: "word" });
  expect(strict(z.object({ a: word, b: word.describe("Second") }))).toMatchObject({
    properties: { a: { $ref: "#/$defs/word" }, b: { $ref: "#/$defs/word" } },
    $defs: { word: { type: "string" } },
  });
});

test("there is no strict schema for a map, a tuple, anything, or a bare list", () => {
  const fields = [z.record(z.string(), z.string()), z.tuple([z.string()]), z.unknown()];
  const schemas = [...fields.map((field) => z.object({ field })), z.array(z.string())];
  expect(schemas.map(strict)).toEqual([undefined, undefined, undefined, undefined]);
});

test("only the basics and the named variables reach a CLI", () => {
  const kept = { PATH: "a", https_proxy: "b", ANTHROPIC_API_KEY: "c", TEAM_KEY: "d" };
  const dropped = { GITHUB_TOKEN: "e", AWS_SECRET_ACCESS_KEY: "f", NODE_OPTIONS: "g", SSH_AUTH_SOCK: "h" };
  expect(keepVariables({ ...kept, ...dropped }, [/^ANTHROPIC_/, "TEAM_KEY"])).toEqual(kept);
});

test.each([
  { apiKeyEnv: "a-pasted-key" },
  { baseUrl: "localhost:8080" },
  { models: { best: "m" } },
  { contextTokens: 0 },
  { modle: "m" },
])("settings reject %j", (fault) => {
  expect(agentSettingsSchema.safeParse({ name: "api" }).success).toBe(true);
  expect(agentSettingsSchema.safeParse({ name: "api", ...fault }).success).toBe(false);
});
