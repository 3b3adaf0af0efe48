import type { Claim } from "../contract/finding.js";
import { withoutSpace } from "./anchor.js";

const fillers = new Set(["the", "and", "for", "with", "that", "when", "not", "are", "its", "instead", "from", "into"]);

/** The share of their words that two texts have in common, from 0 to 1. */
export function wordLikeness(a: string, b: string): number {
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared === 0 ? Number(a === b) : shared / (first.size + second.size - shared);
}

/** 1 for the same code, 0.5 where one quote holds the other, else 0. */
export function quoteLikeness(a: Pick<Claim, "quote">, b: Pick<Claim, "quote">): number {
  const [first, second] = [withoutSpace(a.quote), withoutSpace(b.quote)];
  if (first === second) return 1;
  return first.includes(second) || second.includes(first) ? 0.5 : 0;
}

export function wordsOf(text: string): Set<string> {
  return new Set(
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}_]{3,}/gu)
      ?.filter((word) => !fillers.has(word)),
  );
}

/** Pairs items one to one, likeliest pairs first. A score of 0 or less means that two cannot pair. */
export function pairUp<A, B>(left: A[], right: B[], score: (a: A, b: B) => number): Map<A, B> {
  const candidates: { a: A; b: B; likeness: number }[] = [];
  for (const a of left) {
    for (const b of right) {
      const likeness = score(a, b);
      if (likeness > 0) candidates.push({ a, b, likeness });
    }
  }
  candidates.sort((x, y) => y.likeness - x.likeness);
  const pairs = new Map<A, B>();
  const taken = new Set<B>();
  for (const { a, b } of candidates) {
    if (pairs.has(a) || taken.has(b)) continue;
    pairs.set(a, b);
    taken.add(b);
  }
  return pairs;
}
