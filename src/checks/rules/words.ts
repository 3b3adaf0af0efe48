/** The candidate that `word` looks like a slip for: one letter off, or the same but for case and separators. */
export function nearMiss(word: string, candidates: Iterable<string>): string | undefined {
  const plain = bare(word);
  for (const candidate of candidates) {
    if (candidate === word) continue;
    const other = bare(candidate);
    if (plain === other || isSlip(plain, other)) return candidate;
  }
  return undefined;
}

/** `_name` beside `name` is usually a convention, not a slip. */
export function sameButForUnderscores(a: string, b: string): boolean {
  return withoutOuterUnderscores(a) === withoutOuterUnderscores(b);
}

function withoutOuterUnderscores(name: string): string {
  return name.replace(/^_+|_+$/g, "");
}

/** Lower case, with no separators. */
export function bare(word: string): string {
  return word.toLowerCase().replace(/[-_ $#]/g, "");
}

/** `maxAgeMs` and `MAX_AGE_MS` both give `max`, `age`, `ms`. */
export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function listed(names: string[]): string {
  const shown = names.slice(0, 8).map((name) => `\`${name}\``);
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}

/** Short words, digits and first letters tell real names apart (`min`, `utf8`, `setX`), so they are never slips. */
function isSlip(a: string, b: string): boolean {
  if (Math.max(a.length, b.length) < 5 || Math.abs(a.length - b.length) > 1) return false;
  let head = 0;
  while (head < a.length && a[head] === b[head]) head++;
  let tail = 0;
  while (tail < Math.min(a.length, b.length) - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [x, y] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  if (head === 0 || /[^a-z]/.test(x + y)) return false;
  if (x.length === 1 && y.length === 1) return tail > 0;
  return x.length + y.length === 1 || (x.length === 2 && y === `${x[1]}${x[0]}`);
}
