import { ok } from "../http/respond.js";
import { list, positiveInteger } from "../http/validate.js";
import { updateMany } from "../services/bulk-service.js";
import { parseStep } from "../services/step-parser.js";

export function update({ db, user, body }) {
  const ticketIds = list(body.ticketIds, "ticketIds", 100).map((id) => positiveInteger(id, "A ticket id"));
  return ok({ applied: updateMany(db, user, ticketIds, parseStep(db, body.step)) });
}
