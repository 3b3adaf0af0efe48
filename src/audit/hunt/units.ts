import type { Place } from "../../contract/finding.js";
import { hashOf } from "../../contract/hash.js";
import type { Subject } from "../../jobs/asker.js";
import type { SnapshotFile } from "../../repo/types.js";
import type { Scene } from "../scene.js";
import { shownLength } from "../source.js";

/** Characters shown of a tier 3 file. The hunter can open the rest. */
const skimSize = { prose: 8_000, bulk: 1_500 };

/** A file, or a part of a huge one, as one hunter is shown it. */
export interface Unit extends Subject, Place {
  skim: boolean;
  size: number;
}

export function unitsOf(scene: Scene, file: SnapshotFile, skim = file.tier === 3): Unit[] {
  const { source, catalogs, stages, jobSize } = scene;
  const versions = stages.catalogs ? catalogs.forFiles([file]).map(({ id, version }) => [id, version]) : [];
  const lines = source.lines(file.path);
  const skimmed = Math.min(skimSize[file.kind === "data" || file.kind === "generated" ? "bulk" : "prose"], jobSize);
  const ends = skim ? [lastLineWithin(lines, 1, skimmed)] : splitPoints(scene, file.path, lines);
  return ends.map((endLine, index) => {
    const place = { file: file.path, startLine: (ends[index - 1] ?? 0) + 1, endLine };
    return { ...place, skim, size: source.sizeOf(place), key: hashOf(place, file.hash, skim, versions) };
  });
}

/** The last line of each part. A part ends between functions where it can. */
function splitPoints({ graph, jobSize }: Scene, path: string, lines: readonly string[]): number[] {
  if (lastLineWithin(lines, 1, jobSize) === lines.length) return [lines.length];
  const depth = new Uint8Array(lines.length + 2);
  for (const { kind, startLine, endLine, docLine = startLine } of graph.symbols(path)) {
    if (kind !== "function" && kind !== "method") continue;
    for (let line = docLine; line < Math.min(endLine, lines.length); line += 1)
      depth[line] = Math.min((depth[line] ?? 0) + 1, 255);
  }
  const indentAfter = (line: number): number => (lines[line] ?? "").search(/\S|$/);
  const badness = (line: number): number =>
    (depth[line] ?? 0) * 10_000 + (lines[line - 1]?.trim() ? 1_000 : 0) + indentAfter(line);

  const ends: number[] = [];
  for (let start = 1; start <= lines.length; start = (ends.at(-1) ?? 0) + 1) {
    const limit = lastLineWithin(lines, start, jobSize);
    let end = limit;
    for (let line = limit - 1; limit < lines.length && line > (start + limit) / 2; line -= 1) {
      if (badness(line) < badness(end)) end = line;
    }
    ends.push(end);
  }
  return ends;
}

/** At least the first line, however long it is. */
function lastLineWithin(lines: readonly string[], start: number, size: number): number {
  let end = start;
  for (let used = shownLength(lines[start - 1] ?? ""); end < lines.length; end += 1) {
    used += shownLength(lines[end] ?? "");
    if (used > size) break;
  }
  return end;
}
