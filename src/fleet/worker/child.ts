// The process in which a worker replays audits, one at a time.
import { messageOf, UsageError } from "../../contract/errors.js";
import { type Replayed, type ReplayTask, replay } from "./replay.js";

export type ChildReply = Replayed | { kind: "error"; problem: string; remedy?: string };

process.on("message", async (task: ReplayTask) => {
  const reply = await replay(task).catch(
    (error): ChildReply =>
      error instanceof UsageError
        ? { kind: "error", problem: error.problem, remedy: error.remedy }
        : { kind: "error", problem: messageOf(error) },
  );
  process.send?.(reply);
});

// Through `exit`, so that the programs that it started are stopped too.
for (const name of ["disconnect", "SIGTERM"]) process.on(name, () => process.exit());
// A terminal's Ctrl-C reaches the whole group; the worker decides what it means.
process.on("SIGINT", () => {});
