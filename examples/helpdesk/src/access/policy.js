import { forbidden } from "../http/errors.js";
import { PERMISSIONS } from "./roles.js";

export function can(user, permission) {
  return PERMISSIONS[user.role].includes(permission);
}

export function assertCan(user, permission) {
  if (!can(user, permission)) throw forbidden();
}

export function canRead(user, ticket) {
  return ticket.requesterId === user.id || can(user, "ticket:read-any");
}

export function isStaff(user) {
  return user.role !== "customer";
}
