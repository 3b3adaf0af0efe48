import { isStaff } from "../access/policy.js";
import { allTickets } from "../repositories/ticket-repository.js";
import { allUsers } from "../repositories/user-repository.js";

export function workloadReport(db) {
  const counts = new Map();
  for (const { status, assigneeId } of allTickets(db)) {
    if (status === "open") counts.set(assigneeId, (counts.get(assigneeId) ?? 0) + 1);
  }
  const staff = allUsers(db)
    .filter(isStaff)
    .map(({ id, name }) => ({ id, name, open: counts.get(id) ?? 0 }));
  return { staff, unassigned: counts.get(null) ?? 0 };
}
