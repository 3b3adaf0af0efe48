// Runs before each test file: no test reads or writes the developer's own settings, cache or git config.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "redhanded-test-")));
for (const name of Object.keys(process.env)) {
  if (/^(REDHANDED|ANTHROPIC|CLAUDE|OPENAI|CODEX|OPENCODE|GEMINI|GOOGLE|GIT_|GITHUB_(TOKEN|API_URL)|GH_)/.test(name))
    delete process.env[name];
}
Object.assign(process.env, {
  TEST_SCRATCH: scratch,
  XDG_CACHE_HOME: join(scratch, "cache"),
  XDG_CONFIG_HOME: join(scratch, "config"),
  XDG_DATA_HOME: join(scratch, "data"),
  GIT_CONFIG_GLOBAL: join(scratch, "gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
  PATH: `${fileURLToPath(new URL("../../.tools/bin", import.meta.url))}${delimiter}${process.env.PATH}`,
});

afterAll(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
