import { createHash } from "node:crypto";

/** 32 hex digits that identify some content. */
export function hashContent(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 32);
}

/** Identifies a list of JSON values. Order matters, in the list and among an object's keys. */
export function hashOf(...values: unknown[]): string {
  return hashContent(JSON.stringify(values));
}
