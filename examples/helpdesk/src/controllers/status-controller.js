import { ok } from "../http/respond.js";

export function health() {
  return ok({ status: "up" });
}

export function me({ user }) {
  return ok(user);
}
