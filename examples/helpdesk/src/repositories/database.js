import { Table } from "./table.js";

export function createDatabase(now) {
  return {
    now,
    users: new Table(),
    userIdsByDigest: new Map(),
    tickets: new Table(),
    comments: new Table(),
    macros: new Table(),
    events: new Table(),
  };
}
