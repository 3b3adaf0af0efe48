import { serveTasks } from "../../graph/pool.js";
import { examine, type Task } from "./examine.js";
import { pack } from "./packed.js";

serveTasks(async (task: Task) => pack(await examine(task)));
