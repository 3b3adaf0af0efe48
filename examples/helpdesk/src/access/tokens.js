import { createHash, randomBytes } from "node:crypto";

export function newToken() {
  return randomBytes(32).toString("base64url");
}

/** Only this digest is stored. */
export function digestOf(token) {
  return createHash("sha256").update(token).digest("hex");
}
