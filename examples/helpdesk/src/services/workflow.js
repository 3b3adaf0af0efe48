import { addTag, setAssignee, setStatus } from "../repositories/ticket-repository.js";
import { purgeTicket } from "./purge-service.js";

export const ACTIONS = ["assign", "tag", "close", "reopen", "purge"];

export function isFinal(step) {
  return step.action === "purge";
}

export function applyStep(db, user, ticket, step) {
  switch (step.action) {
    case "assign":
      return setAssignee(db, ticket.id, step.userId);
    case "tag":
      return addTag(db, ticket.id, step.tag);
    case "close":
      return setStatus(db, ticket.id, "closed");
    case "reopen":
      return setStatus(db, ticket.id, "open");
    case "purge":
      return purgeTicket(db, user, ticket);
    default:
      throw new Error(`Unknown action: ${step.action}`);
  }
}
