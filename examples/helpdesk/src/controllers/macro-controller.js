import { created, ok } from "../http/respond.js";
import { positiveInteger, text } from "../http/validate.js";
import { listMacros, runMacro, saveMacro } from "../services/macro-service.js";
import { parseSteps } from "../services/step-parser.js";

export function index({ db, user }) {
  return ok(listMacros(db, user));
}

export function create({ db, user, body }) {
  return created(saveMacro(db, user, { name: text(body.name, "name", 80), steps: parseSteps(db, body.steps) }));
}

export function run({ db, user, id, body }) {
  return ok({ applied: runMacro(db, user, id, positiveInteger(body.ticketId, "ticketId")) });
}
