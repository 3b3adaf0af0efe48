import { ROLES } from "../access/roles.js";
import { created, ok } from "../http/respond.js";
import { oneOf, positiveInteger, text } from "../http/validate.js";
import { allEvents } from "../repositories/audit-repository.js";
import { allUsers } from "../repositories/user-repository.js";
import { runRetention } from "../services/retention-service.js";
import { registerUser } from "../services/user-service.js";

export function users({ db }) {
  return ok(allUsers(db));
}

export function createUser({ db, body }) {
  return created(registerUser(db, { name: text(body.name, "name", 80), role: oneOf(body.role, "role", ROLES) }));
}

export function retention({ db, user, body }) {
  return ok({ purged: runRetention(db, user, positiveInteger(body.days, "days")) });
}

export function audit({ db }) {
  return ok(allEvents(db));
}
