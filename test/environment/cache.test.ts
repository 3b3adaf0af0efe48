import { existsSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { hashOf } from "../../src/contract/hash.js";
import { Slot } from "../../src/environment/cache.js";
import { tryLock } from "../../src/repo/lock.js";
import { withoutMachineSettings } from "./support.js";

withoutMachineSettings();

async function use(name: string) {
  const slot = new Slot(name === "notOurs" ? name : hashOf(name).slice(0, 20));
  await slot.fillOnce(async () => ({ kind: "installed", packages: [], gaps: [] }), { isIntact: async () => true });
  return dirname(slot.origin);
}

test("an install that is unused for two weeks is removed, unless it is held or wanted again", async () => {
  const idleDays = { recent: 13, old: 15, held: 15, wanted: 15, notOurs: 15 };
  const folders: Record<string, string> = {};
  for (const name of Object.keys(idleDays)) folders[name] = await use(name);
  for (const [name, days] of Object.entries(idleDays)) {
    const then = new Date(Date.now() - days * 86_400_000);
    utimesSync(folders[name], then, then);
  }
  tryLock(`${folders.held}.lock`);
  await use("wanted");
  await use("another");
  expect(Object.keys(folders).filter((name) => existsSync(folders[name]))).toEqual([
    "recent",
    "held",
    "wanted",
    "notOurs",
  ]);
});
