import { assertCan, canRead } from "../access/policy.js";
import { notFound } from "../http/errors.js";
import { allTickets, findTicket, insertTicket } from "../repositories/ticket-repository.js";
import { applyStep } from "./workflow.js";

export function listTickets(db, user, status) {
  return allTickets(db).filter((ticket) => canRead(user, ticket) && (status === undefined || ticket.status === status));
}

export function getTicket(db, user, id) {
  const ticket = findTicket(db, id);
  if (!ticket || !canRead(user, ticket)) throw notFound("Ticket");
  return ticket;
}

export function openTicket(db, user, { subject, body }) {
  return insertTicket(db, { subject, body, requesterId: user.id });
}

export function updateTicket(db, user, id, step) {
  const ticket = getTicket(db, user, id);
  assertCan(user, `ticket:${step.action}`);
  applyStep(db, user, ticket, step);
}
