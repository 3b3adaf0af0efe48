import { created, ok } from "../http/respond.js";
import { oneOf, text } from "../http/validate.js";
import { purgeTicket } from "../services/purge-service.js";
import { parseStep } from "../services/step-parser.js";
import { getTicket, listTickets, openTicket, updateTicket } from "../services/ticket-service.js";

export function index({ db, user, query }) {
  const status = query.has("status") ? oneOf(query.get("status"), "status", ["open", "closed"]) : undefined;
  return ok(listTickets(db, user, status));
}

export function show({ db, user, id }) {
  return ok(getTicket(db, user, id));
}

export function create({ db, user, body }) {
  const fields = { subject: text(body.subject, "subject", 200), body: text(body.body, "body", 10_000) };
  return created(openTicket(db, user, fields));
}

export function act({ db, user, id, body }) {
  updateTicket(db, user, id, parseStep(db, body));
  return ok({ applied: 1 });
}

export function destroy({ db, user, id }) {
  purgeTicket(db, user, getTicket(db, user, id));
  return ok({ purged: 1 });
}
