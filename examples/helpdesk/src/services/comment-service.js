import { assertCan, can } from "../access/policy.js";
import { commentsOn, insertComment } from "../repositories/comment-repository.js";
import { getTicket } from "./ticket-service.js";

export function listComments(db, user, ticketId) {
  const ticket = getTicket(db, user, ticketId);
  return commentsOn(db, ticket.id).filter((comment) => !comment.internal || can(user, "comment:internal"));
}

export function addComment(db, user, ticketId, { body, internal }) {
  const ticket = getTicket(db, user, ticketId);
  if (internal) assertCan(user, "comment:internal");
  return insertComment(db, { ticketId: ticket.id, authorId: user.id, body, internal });
}
