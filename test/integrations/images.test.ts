// A job's images reach the model, through the real CLIs and the real AI SDK. Each talks only to the loopback mock.
import { join } from "node:path";
import { expect, test } from "vitest";
import { createAgent } from "../../src/agents/index.js";
import { goodAnswer, makeContext, makeJob, useEnvironment } from "../agents/jobs.js";
import { startMockModel } from "../agents/mock-model.js";
import { cliEnvironment, clis, madeUpKey } from "../agents/real-clis.js";
import { makeFolder } from "../support/folders.js";
import { testWith } from "../support/needs.js";
import { png, speckled } from "./support.js";

async function expectImagesSent(settings, mock) {
  const folder = makeFolder({ "a.png": png(), "b.png": speckled });
  const agent = await createAgent(settings);
  const images = ["a.png", "b.png"].map((name) => join(folder, name));
  const reply = await agent.answer(makeJob({ images }), makeContext());
  expect([agent.seesImages, reply.kind]).toEqual([true, "answered"]);
  expect(JSON.stringify(mock.requests[0].body).match(/iVBORw0KGgo/g)).toHaveLength(2);
  expect(mock.requests[0].prompt).toContain("Find the bugs.");
}

for (const name of ["claude", "codex"] as const) {
  testWith(clis[name])(`${name} attaches them`, async () => {
    const mock = await startMockModel(() => goodAnswer);
    useEnvironment(cliEnvironment(name, mock));
    await expectImagesSent({ name }, mock);
  });
}

test.each(["anthropic/claude-opus-5", "openai/gpt-6-sol", "google/gemini-3.7-flash"])("%s gets them", async (model) => {
  const mock = await startMockModel(() => goodAnswer);
  useEnvironment({ TEAM_KEY: madeUpKey });
  await expectImagesSent({ name: "api", model, baseUrl: mock.url, apiKeyEnv: "TEAM_KEY" }, mock);
});
