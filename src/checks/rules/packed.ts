// What a child found in one file, as bytes: they cross to the parent quickly, are what the cache stores, and stay off
// the heap. Two JSON texts with a tab between them, so that the larger is parsed only while its file is checked.
import type { Examined } from "./examine.js";
import type { OwnFacts, SharedFacts } from "./facts.js";
import type { RuleHit } from "./rule.js";

export function pack({ hits, facts }: Examined): Buffer {
  const { calls = [], uses = [], requires = [], ...shared } = facts ?? {};
  return Buffer.from(`${JSON.stringify(facts ? shared : null)}\t${JSON.stringify({ hits, calls, uses, requires })}`);
}

/** Null for a file that did not parse. */
export function unpackShared(packed: Buffer): SharedFacts | null {
  return JSON.parse(packed.toString("utf8", 0, packed.indexOf("\t")));
}

export function unpackOwn(packed: Buffer): OwnFacts & { hits: RuleHit[] } {
  return JSON.parse(packed.toString("utf8", packed.indexOf("\t") + 1));
}
