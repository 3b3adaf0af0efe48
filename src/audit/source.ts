import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Edit, Place } from "../contract/finding.js";
import type { Evidence } from "../findings/evidence.js";
import { fenced } from "../jobs/prompt.js";
import { applyEdits } from "../repo/edits.js";
import { safeRelativePath } from "../repo/paths.js";
import { readText } from "../repo/text.js";
import type { Snapshot, SnapshotFile } from "../repo/types.js";

/** Characters of text that stay in memory, which is many jobs' worth. */
const mostKept = 8_000_000;
const longestLine = 2_000;

/** The snapshot's text, as jobs are shown it and as their claims are checked against it. */
export class Source implements Evidence {
  readonly #files: Map<string, SnapshotFile>;
  readonly #recent = new Map<string, { text: string; lines?: string[] }>();
  #kept = 0;

  constructor(readonly snapshot: Snapshot) {
    this.#files = new Map(snapshot.files.map((file) => [file.path, file]));
  }

  file(path: string): SnapshotFile | undefined {
    return this.#files.get(path);
  }

  resolve(path: string): string | undefined {
    if (this.#files.has(path)) return path;
    const spellings = [
      path,
      safeRelativePath(path, this.snapshot.dir),
      safeRelativePath(path, this.snapshot.repository.root),
    ];
    return spellings
      .flatMap((spelling) => (spelling ? [spelling, spelling.normalize("NFD")] : []))
      .find((spelling) => this.#files.has(spelling));
  }

  /** Empty for a file that the snapshot does not have. */
  text(path: string): string {
    return this.#open(path).text;
  }

  lines(path: string): readonly string[] {
    const file = this.#open(path);
    file.lines ??= (file.text.endsWith("\n") ? file.text.slice(0, -1) : file.text).split("\n");
    return file.lines;
  }

  /** What a job that covers these files depends on. */
  hashes(paths: string[]): Record<string, string> {
    return Object.fromEntries(paths.flatMap((path) => [this.file(path) ?? []].flat().map(({ hash }) => [path, hash])));
  }

  /** What the edits would make of the files' bytes. Nothing is written. */
  withEdits(edits: Edit[]): ReturnType<typeof applyEdits> {
    return applyEdits(edits, async (file) =>
      this.file(file) ? readFileSync(join(this.snapshot.dir, file)) : undefined,
    );
  }

  whole(file: string): Place {
    return { file, startLine: 1, endLine: this.lines(file).length };
  }

  /** Numbered lines under the file's name. */
  show({ file, startLine, endLine }: Place): string {
    const lines = this.lines(file);
    const [from, to] = [Math.max(startLine, 1), Math.min(endLine, lines.length)];
    const part = from === 1 && to === lines.length ? "" : ` (lines ${from}-${to} of ${lines.length})`;
    const numbered = lines.slice(from - 1, to).map((line, index) => `${from + index}| ${shorten(line)}`);
    return `### ${file}${part}\n\n${fenced(numbered.join("\n"))}`;
  }

  /** The length of `show(place)`, near enough to size a job by. */
  sizeOf({ file, startLine, endLine }: Place): number {
    return this.lines(file)
      .slice(Math.max(startLine, 1) - 1, endLine)
      .reduce((size, line) => size + shownLength(line), file.length + 40);
  }

  #open(path: string): { text: string; lines?: string[] } {
    const known = this.#recent.get(path);
    if (known) return known;
    if (this.#kept > mostKept) {
      this.#recent.clear();
      this.#kept = 0;
    }
    const file = { text: this.#files.has(path) ? readText(this.snapshot, path) : "" };
    this.#recent.set(path, file);
    this.#kept += file.text.length;
    return file;
  }
}

export function shownLength(line: string): number {
  return Math.min(line.length, longestLine) + 6;
}

export function around(place: Place, margin: number): Place {
  return { file: place.file, startLine: Math.max(place.startLine - margin, 1), endLine: place.endLine + margin };
}

export function lineAt({ file, line }: { file: string; line: number }): Place {
  return { file, startLine: line, endLine: line };
}

/** Joins places that touch, so that no line is shown twice. */
export function joinPlaces(places: Place[]): Place[] {
  const joined: Place[] = [];
  for (const { file, startLine, endLine } of places.toSorted(
    (a, b) => a.file.localeCompare(b.file, "en") || a.startLine - b.startLine,
  )) {
    const last = joined.at(-1);
    if (last?.file === file && startLine <= last.endLine + 3) last.endLine = Math.max(last.endLine, endLine);
    else joined.push({ file, startLine, endLine });
  }
  return joined;
}

function shorten(line: string): string {
  return line.length > longestLine
    ? `${line.slice(0, longestLine)} [${line.length - longestLine} more characters]`
    : line;
}
