import { serveTasks } from "../../graph/pool.js";
import { examine, type Task } from "./examine.js";

// JSON crosses to the parent faster than a structured clone, and is what the cache stores.
serveTasks(async (task: Task) => JSON.stringify(await examine(task)));
