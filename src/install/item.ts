import { fingerprintOf } from "./receipt.js";

/**
 * `outdated` and `obsolete` are ours and unedited: one has a newer version, and the other is no longer wanted.
 * `foreign` stands where ours would, and was never ours.
 */
export type State = "current" | "missing" | "outdated" | "obsolete" | "edited" | "foreign";

/** A skill's file, or the section of AGENTS.md. Both actions update the receipt too. */
export interface Item {
  path: string;
  state: State;
  /** Absent when the item is no longer wanted. */
  put?(): void;
  /** Absent when the receipt does not list it. */
  take?(): void;
  /** Lists an item that is already as it should be. */
  adopt?(): void;
}

export function stateOf(found: string | undefined, wanted: string | undefined, recorded: string | undefined): State {
  if (found === undefined) return wanted === undefined ? "obsolete" : "missing";
  const fingerprint = fingerprintOf(found);
  if (wanted !== undefined && fingerprint === fingerprintOf(wanted)) return "current";
  if (fingerprint === recorded) return wanted === undefined ? "obsolete" : "outdated";
  return recorded === undefined ? "foreign" : "edited";
}
