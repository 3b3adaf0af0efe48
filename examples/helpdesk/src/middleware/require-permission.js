import { assertCan } from "../access/policy.js";

export function requirePermission(permission) {
  return ({ user }) => assertCan(user, permission);
}
