import { addTo, compareText, quickHash } from "./collections.js";
import { countUpTo } from "./lines.js";
import { receiverOf, type Tokens, word } from "./tokens.js";
import type { Graph, GraphSymbol, SymbolFact } from "./types.js";

/**
 * `exact` is equal for functions that differ only in layout, comments and a consistent renaming of variables.
 * `sketch` is a one-permutation MinHash of the function's runs of four tokens, in base64.
 */
export type Fingerprint = [symbol: number, exact: number, sketch: string];

const fewestTokens = 40;
const mostTokens = 4000;
const fewestLines = 4;
const bins = 64;
const binsInBand = 4;
const emptyBin = 0xffff;
const leastSimilarity = 0.7;
/** More look-alikes than this are an idiom of the codebase, and not a copy that drifted. */
const largestFamily = 4;
const largestBucket = 24;

const keywords = new Set(
  `and as async await break case catch continue default defer del do elif else elsif end except false finally for
  foreach go if in instanceof is match new nil not null or raise range rescue return self super switch this $this throw
  true try typeof undefined unless until when while with yield`
    .split(/\s+/)
    .map((keyword) => quickHash(keyword)),
);
const [dollar, openParenthesis, colon] = [..."$(:"].map((character) => character.charCodeAt(0));

export function fingerprintsOf(tokens: Tokens, symbols: SymbolFact[]): Fingerprint[] {
  const fingerprints: Fingerprint[] = [];
  symbols.forEach(({ kind, name, startLine, endLine }, index) => {
    if ((kind !== "function" && kind !== "method") || endLine - startLine + 1 < fewestLines) return;
    const first = countUpTo(tokens.lines, startLine - 1);
    const end = countUpTo(tokens.lines, endLine);
    if (end - first < fewestTokens || end - first > mostTokens) return;
    fingerprints.push([index, ...fingerprint(tokens, first, end, quickHash(name))]);
  });
  return fingerprints;
}

const sketch = new Uint16Array(bins);
const sketchBytes = Buffer.from(sketch.buffer);

function fingerprint(tokens: Tokens, first: number, end: number, ownName: number) {
  const { text, kinds, hashes, starts } = tokens;
  sketch.fill(emptyBin);
  const variables = new Map<number, number>();
  let [exact, a, b, c] = [0, 0, 0, 0];
  for (let at = first; at < end; at++) {
    let token = hashes[at] as number;
    let renamed = token;
    if (kinds[at] === word) {
      // Members, callees, constants, types and numbers say what the code does. Variables' names do not.
      const initial = text.charCodeAt(starts[at] as number);
      const isVariable =
        (initial >= 95 || initial === dollar) &&
        receiverOf(tokens, at) === undefined &&
        hashes[at + 1] !== openParenthesis &&
        !(hashes[at - 1] === colon && hashes[at - 2] === colon) &&
        !keywords.has(token);
      if (isVariable || token === ownName) {
        renamed = variables.get(token) ?? variables.size;
        if (renamed === variables.size) variables.set(token, renamed);
        token = 0;
      }
    }
    exact = mix(exact + renamed + 1);
    const run = mix((Math.imul(Math.imul(Math.imul(a, 31) + b, 0x01000193) + c, 0x9e3779b1) + token) | 0);
    const bin = run >>> 26;
    if ((run & 0xffff) < (sketch[bin] as number)) sketch[bin] = run;
    a = b;
    b = c;
    c = token;
  }
  return [exact, sketchBytes.toString("base64")] as const;
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

interface Candidate {
  file: string;
  symbol: number;
  sketch: Uint16Array;
}

/** Compares only functions that share a band of their sketches, so the work is linear. */
export function findNearDuplicates(
  files: Iterable<readonly [file: string, fingerprints: Fingerprint[]]>,
  symbols: (file: string) => GraphSymbol[],
): ReturnType<Graph["nearDuplicates"]> {
  // Of exact copies, the first stands for all.
  const distinct = new Map<string, Candidate>();
  for (const [file, fingerprints] of files) {
    for (const [symbol, exact, encoded] of fingerprints) {
      if (distinct.has(exact + encoded)) continue;
      const bytes = new Uint8Array(Buffer.from(encoded, "base64"));
      distinct.set(exact + encoded, { file, symbol, sketch: new Uint16Array(bytes.buffer) });
    }
  }
  const candidates = [...distinct.values()];
  const symbolOf = ({ file, symbol }: Candidate) => symbols(file)[symbol] as GraphSymbol;

  const pairs: ReturnType<Graph["nearDuplicates"]> = [];
  const lookAlikes = new Map<GraphSymbol, number>();
  for (const pair of pairsSharingABand(candidates)) {
    const first = candidates[Math.floor(pair / candidates.length)] as Candidate;
    const second = candidates[pair % candidates.length] as Candidate;
    const similarity = similarityOf(first.sketch, second.sketch);
    if (similarity < leastSimilarity) continue;
    const [a, b] = [symbolOf(first), symbolOf(second)];
    if (a.file === b.file && a.startLine <= b.endLine && b.startLine <= a.endLine) continue;
    pairs.push({ a, b, similarity });
    for (const symbol of [a, b]) lookAlikes.set(symbol, (lookAlikes.get(symbol) ?? 0) + 1);
  }
  return pairs
    .filter(({ a, b }) => [a, b].every((symbol) => (lookAlikes.get(symbol) as number) < largestFamily))
    .sort((x, y) => y.similarity - x.similarity || compareText(x.a.id, y.a.id) || compareText(x.b.id, y.b.id));
}

/** Each pair is `first * candidates.length + second`. */
function pairsSharingABand(candidates: Candidate[]): Set<number> {
  const pairs = new Set<number>();
  for (let band = 0; band < bins; band += binsInBand) {
    const buckets = new Map<number, number[]>();
    candidates.forEach(({ sketch }, index) => {
      let key = 0;
      for (let bin = band; bin < band + binsInBand; bin++) key = mix(key + (sketch[bin] as number));
      addTo(buckets, key, index);
    });
    for (const bucket of buckets.values()) {
      if (bucket.length > largestBucket) continue;
      bucket.forEach((second, position) => {
        for (const first of bucket.slice(0, position)) pairs.add(first * candidates.length + second);
      });
    }
  }
  return pairs;
}

/** Estimates the share of token runs that two functions have in common. Below 1, as they are known to differ. */
function similarityOf(first: Uint16Array, second: Uint16Array): number {
  let [used, equal] = [0, 0];
  for (let bin = 0; bin < bins; bin++) {
    if (first[bin] === emptyBin && second[bin] === emptyBin) continue;
    used++;
    if (first[bin] === second[bin]) equal++;
  }
  return Math.min(0.99, Math.round((100 * equal) / used) / 100);
}
