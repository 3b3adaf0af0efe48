import type { Finding } from "../contract/finding.js";
import { findSecrets, mask, type Span } from "./secret-patterns.js";

type Mask = (text: string) => string;

/** Names and enumerations. Masking one would break the result's references to files and findings. */
const structuralKeys = new Set(
  "id file path dir status outcome category severity confidence likelihood history kind reached runner tags language depth date commit version report branch fixBranch".split(
    " ",
  ),
);
/** A shorter secret is masked where it is found, but would match too much elsewhere. */
const shortestRepeated = 6;
/** So is a longer one, whose repeats would take too long to seek. */
const longestRepeated = 5000;

/** Replaces each secret, and its repeats in the same text, with `[masked]`. Line numbers do not change. */
export function maskSecrets(text: string): string {
  const secrets = secretsIn(text);
  return secrets.length === 0 ? text : masker(secrets.filter(isDistinctive))(text);
}

/**
 * A copy in which a secret found anywhere is masked everywhere. Its patches may no longer apply.
 * A password that is an ordinary word is masked throughout the finding that quotes it, and left alone in others.
 */
export function maskResult<Result extends object>(result: Result, shared: Mask = maskerFor(result)): Result {
  return mapText(result, shared, (object, outer) => (isFinding(object) ? withSecretsOf([object], outer) : outer));
}

export function maskFinding(finding: Finding): Finding {
  return maskResult(finding);
}

/** Masks a text's own secrets, and those found anywhere in `value`. */
export function maskerFor(value: unknown): Mask {
  const known = new Set<string>();
  mapText(value, (text) => {
    for (const secret of secretsIn(text).filter(isDistinctive)) known.add(secret);
    return text;
  });
  if (known.size === 0) return maskSecrets;
  const maskKnown = masker(known);
  return (text) => maskKnown(maskSecrets(text));
}

/** Masks what `shared` does, and whatever secrets these findings quote, ordinary words too. */
export function withSecretsOf(findings: Finding[], shared: Mask): Mask {
  const own = findings.flatMap(({ quote }) => secretsIn(quote));
  if (own.length === 0) return shared;
  const maskOwn = masker(own);
  return (text) => maskOwn(shared(text));
}

function isFinding(object: object): object is Finding {
  return "severity" in object && "quote" in object && typeof object.quote === "string";
}

function secretsIn(text: string): string[] {
  return findSecrets(text).map(({ start, end }) => text.slice(start, end));
}

function isDistinctive(secret: string): boolean {
  return !/^[A-Za-z]{1,15}$/.test(secret);
}

/** Looks each position up by its first characters, so the cost does not grow with the number of secrets. */
function masker(secrets: Iterable<string>): Mask {
  const known = new Set(secrets);
  const lengths = new Map<string, Set<number>>();
  for (const secret of known) {
    const prefix = secret.slice(0, shortestRepeated);
    if (prefix.length === shortestRepeated && secret.length <= longestRepeated)
      lengths.set(prefix, (lengths.get(prefix) ?? new Set()).add(secret.length));
  }
  return (text) => {
    const spans = findSecrets(text);
    for (let start = 0; lengths.size > 0 && start < text.length; start++) {
      let end = start;
      for (const length of lengths.get(text.slice(start, start + shortestRepeated)) ?? []) {
        if (start + length > end && known.has(text.slice(start, start + length))) end = start + length;
      }
      if (end === start) continue;
      spans.push({ start, end });
      start = end - 1;
    }
    return cover(text, spans);
  };
}

function cover(text: string, spans: Span[]): string {
  let covered = "";
  let done = 0;
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= done) covered += text.slice(done, start) + mask;
    done = Math.max(done, end);
  }
  return covered + text.slice(done);
}

/** A copy with every text changed but names and enumerations. `within` chooses the change for each object's texts. */
export function mapText<T>(value: T, change: Mask, within?: (object: object, outer: Mask) => Mask): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapText(item, change, within)) as T;
  if (value === null || typeof value !== "object") return value;
  const inner = within?.(value, change) ?? change;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, structuralKeys.has(key) ? item : mapText(item, inner, within)]),
  ) as T;
}
