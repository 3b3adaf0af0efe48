import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { withServer } from "../../src/fleet/server.js";
import { makeFolder } from "../support/folders.js";
import { program } from "../support/needs.js";
import { onMachine } from "./cluster.mjs";

export const temporal = program("temporal", ["temporal", "--version"], "bash .ci/install/temporal.sh");

/** Runs `redhanded fleet …` with `--json`, on a machine of its own. */
export async function fleet(args: string[], env = {}) {
  const home = makeFolder();
  const { exitCode, stdout, stderr } = await onMachine(home, ["fleet", ...args, "--json"], env);
  return { exitCode, stderr, home, json: stdout ? JSON.parse(stdout) : undefined };
}

export function listOf(...repos: string[]) {
  const path = join(makeFolder(), "repos.txt");
  writeFileSync(path, `${repos.join("\n")}\n`);
  return path;
}

/** Every string and payload in every history on the server, decompressed, and how each audit's runs ended. */
export function readHistories(address: string) {
  return withServer({ temporal: address }, async ({ client }) => {
    const texts: string[] = [];
    const endings: string[] = [];
    const collect = (value: unknown): void => {
      if (typeof value === "string") texts.push(value);
      else if (value instanceof Uint8Array) {
        const isCompressed = value[0] === 0x1f && value[1] === 0x8b;
        texts.push(Buffer.from(isCompressed ? gunzipSync(value) : value).toString());
      } else if (value && typeof value === "object") Object.values(value).forEach(collect);
    };
    for await (const { workflowId, runId, type, status } of client.workflow.list()) {
      if (type === "fleetAudit") endings.push(status.name);
      collect(await client.workflow.getHandle(workflowId, runId).fetchHistory());
    }
    return { text: texts.join("\n"), endings };
  });
}

export function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
