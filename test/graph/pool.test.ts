import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { packagePath } from "../../src/contract/package.js";
import { mapInChildren } from "../../src/graph/pool.js";
import { makeFolder } from "../support/folders.js";

function worker() {
  const source = `
    import { serveTasks } from ${JSON.stringify(pathToFileURL(packagePath("dist/graph/pool.js")))};
    serveTasks((task) => {
      if (task === "throw") throw new Error("bad task");
      if (task === "segfault") process.kill(process.pid, "SIGSEGV");
      if (task === "hang") for (;;);
      if (task === "grow") for (const kept = []; ; ) kept.push(new Array(1e6).fill(1.5));
      return task * 2;
    });`;
  return join(makeFolder({ "worker.mjs": source }), "worker.mjs");
}

test("a task that throws, segfaults or runs out of memory costs only itself", async () => {
  const rest = Array.from({ length: 40 }, (_, index) => index);
  expect(await mapInChildren(worker(), [1, "throw", "segfault", 2, "grow", ...rest], { heapLimitMb: 32 })).toEqual([
    { kind: "done", value: 2 },
    { kind: "crashed", reason: "bad task" },
    { kind: "crashed", reason: "killed by SIGSEGV" },
    { kind: "done", value: 4 },
    { kind: "crashed", reason: "ran out of memory" },
    ...rest.map((task) => ({ kind: "done", value: task * 2 })),
  ]);
});

test("a task that hangs is stopped", async () => {
  expect(await mapInChildren(worker(), ["hang", 1], { taskLimitMs: 5000 })).toEqual([
    { kind: "crashed", reason: "took more than 5 s" },
    { kind: "done", value: 2 },
  ]);
});

test("aborting rejects", async () => {
  const controller = new AbortController();
  const running = mapInChildren(worker(), ["hang"], { signal: controller.signal });
  controller.abort(new Error("stop"));
  await expect(running).rejects.toThrow("stop");
});

test("a script that cannot start is an error, and not a crash of every task", async () => {
  await expect(mapInChildren(join(makeFolder(), "missing.js"), [1, 2])).rejects.toThrow("could not start");
});
