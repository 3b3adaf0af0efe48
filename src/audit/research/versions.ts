const natural = new Intl.Collator("en", { numeric: true });

/** On PyPI `1.0-1` is a post-release. Elsewhere it comes before `1.0`. */
export function orderIn(ecosystem: string): (a: string, b: string) => number {
  const spelt = (version: string): string =>
    ecosystem === "PyPI" ? version.replace(/^([\d.]+)-(?=\d)/, "$1post") : version;
  return (a, b) => compareVersions(spelt(a), spelt(b));
}

/** Close to every ecosystem's order: numbers by value, a pre-release before its release and a post-release after. */
export function compareVersions(a: string, b: string): number {
  const [left, right] = [partsOf(a), partsOf(b)];
  const stage = stageOf(left.suffix) - stageOf(right.suffix);
  return compareLists(left.release, right.release, "0") || stage || compareLists(left.suffix, right.suffix, "");
}

function partsOf(version: string): { release: string[]; suffix: string[] } {
  const [, release = "", suffix = ""] = /^v?([\d.]*)([^+]*)/.exec(version.toLowerCase()) ?? [];
  return { release: release.match(/\d+/g) ?? [], suffix: suffix.match(/\d+|[a-z]+/g) ?? [] };
}

function stageOf([first]: string[]): number {
  if (first === undefined) return 0;
  if (/^(post|patch|pl?)$/.test(first)) return 1;
  return first === "dev" ? -2 : -1;
}

function compareLists(a: string[], b: string[], missing: string): number {
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    const [x, y] = [a[index] ?? missing, b[index] ?? missing];
    const order = rankOf(x) - rankOf(y) || natural.compare(x, y);
    if (order !== 0) return order;
  }
  return 0;
}

/** As in `1.0a1.dev2 < 1.0a1`, and `1.0.0-a < 1.0.0-a.1 < 1.0.0-a.b`. */
function rankOf(part: string): number {
  if (part === "dev") return -1;
  if (part === "") return 0;
  return /^\d/.test(part) ? 1 : 2;
}
