import { allTickets } from "../repositories/ticket-repository.js";
import { purgeTicket } from "./purge-service.js";

const DAY_MS = 24 * 60 * 60 * 1000;

/** Returns how many tickets were purged. */
export function runRetention(db, user, days) {
  const cutoff = db.now() - days * DAY_MS;
  const expired = allTickets(db).filter((ticket) => ticket.status === "closed" && ticket.closedAt <= cutoff);
  for (const ticket of expired) purgeTicket(db, user, ticket);
  return expired.length;
}
