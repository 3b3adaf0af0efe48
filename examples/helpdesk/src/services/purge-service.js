import { recordEvent } from "../repositories/audit-repository.js";
import { deleteCommentsOn } from "../repositories/comment-repository.js";
import { deleteTicket } from "../repositories/ticket-repository.js";

export function purgeTicket(db, user, ticket) {
  deleteCommentsOn(db, ticket.id);
  deleteTicket(db, ticket.id);
  recordEvent(db, { type: "ticket-purged", userId: user.id, ticketId: ticket.id });
}
