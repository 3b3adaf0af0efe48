import { assertCan } from "../access/policy.js";
import { getTicket } from "./ticket-service.js";
import { applyStep } from "./workflow.js";

/** Every ticket is looked up before any is changed. Returns how many there were. */
export function updateMany(db, user, ticketIds, step) {
  assertCan(user, `ticket:${step.action}`);
  const tickets = [...new Set(ticketIds)].map((id) => getTicket(db, user, id));
  for (const ticket of tickets) applyStep(db, user, ticket, step);
  return tickets.length;
}
