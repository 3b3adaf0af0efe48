import { notFound } from "../http/errors.js";
import { findMacro, insertMacro, macrosOf } from "../repositories/macro-repository.js";
import { getTicket } from "./ticket-service.js";
import { applyStep } from "./workflow.js";

export function listMacros(db, user) {
  return macrosOf(db, user.id);
}

export function saveMacro(db, user, { name, steps }) {
  return insertMacro(db, { ownerId: user.id, name, steps });
}

/** Returns how many steps were applied. */
export function runMacro(db, user, macroId, ticketId) {
  const macro = findMacro(db, macroId);
  if (!macro || macro.ownerId !== user.id) throw notFound("Macro");
  const ticket = getTicket(db, user, ticketId);
  for (const step of macro.steps) applyStep(db, user, ticket, step);
  return macro.steps.length;
}
