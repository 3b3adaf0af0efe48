import { type Finding, overlaps, type Place } from "../../contract/finding.js";
import { groupBy, unique } from "../../contract/lists.js";
import { fenced } from "../../jobs/prompt.js";
import type { Scene } from "../scene.js";
import { around } from "../source.js";
import { type Exhibit, enclosing, exhibit, nameSites } from "./exhibits.js";

const leastLikeness = 0.7;
const fewestShapes = 3;
const mostCandidates = 8;
/** For one bug, the search looks around so many lines for each rare shape, and ends after so many matches. */
const mostSearched = { lines: 2_000, matches: 200 };
const token = /(\.\s*)?[\p{L}_$][\p{L}\p{N}_$]*(\s*\()?|\d[\w.]*|[^\s\w]/gu;

/** Where the wanted shapes occur. Lines are numbered on through all the files, so that each list is sorted. */
interface Index {
  linesWith: Map<string, number[]>;
  files: string[];
  /** The number of each file's last line. */
  ends: number[];
}

/** For each proven bug, the other places whose code has the same shape, whatever its variables are called. */
export function siblingExhibits(scene: Scene, findings: Finding[]): Exhibit[] {
  const patterns = findings
    .filter(({ status }) => status === "proven")
    .map((finding) => ({ finding, shapes: unique(finding.quote.split("\n").flatMap(shapesOf)) }))
    .filter(({ shapes }) => shapes.length >= fewestShapes);
  const languageOf = ({ finding }: { finding: Finding }) => scene.source.file(finding.file)?.language;
  const indexes = new Map(
    [...groupBy(patterns, languageOf)].map(([language, own]) => [
      language,
      indexOf(
        scene,
        language,
        own.flatMap(({ shapes }) => shapes),
      ),
    ]),
  );
  const reported = groupBy(
    findings.flatMap((finding): Place[] => [finding, ...(finding.alsoAt ?? [])]),
    ({ file }) => file,
  );
  const isNew = (place: Place): boolean => !reported.get(place.file)?.some((known) => overlaps(known, place));

  return patterns.flatMap((pattern) => {
    const { finding, shapes } = pattern;
    const index = indexes.get(languageOf(pattern)) as Index;
    const alike = matchesOf(index, shapes, finding.endLine - finding.startLine, isNew)
      .sort((a, b) => b.likeness - a.likeness)
      .slice(0, mostCandidates);
    if (alike.length === 0) return [];
    const sites = nameSites(alike.map(({ file, startLine }) => ({ file, line: startLine })));
    const caption = [
      `Proven at ${finding.file}:${finding.startLine}: ${finding.title}. ${finding.what}`,
      fenced(finding.patch?.diff.trimEnd() ?? "", "diff"),
      `Alike: ${sites}.`,
    ].join("\n");
    return [exhibit(scene, caption, [around(finding, 6), ...alike.map((place) => enclosing(scene, place, 10))])];
  });
}

function indexOf({ source, files }: Scene, language: string | undefined, shapes: string[]): Index {
  const index: Index = { linesWith: new Map(shapes.map((shape) => [shape, []])), files: [], ends: [] };
  let number = 0;
  for (const { path } of files.filter((file) => file.tier !== 3 && file.language === language)) {
    for (const line of source.lines(path)) {
      number += 1;
      for (const shape of shapesOf(line)) index.linesWith.get(shape)?.push(number);
    }
    index.files.push(path);
    index.ends.push(number);
  }
  return index;
}

/** A match lacks only a few shapes, so it has one of the few rarest and one more. Only their lines are tried. */
function matchesOf(
  { linesWith, files, ends }: Index,
  shapes: string[],
  height: number,
  isNew: (place: Place) => boolean,
) {
  const lists = shapes.map((shape) => linesWith.get(shape) ?? []).sort((a, b) => a.length - b.length);
  const rarest = lists.filter((_, lacking) => (lists.length - lacking) / lists.length >= leastLikeness);
  const matches: (Place & { likeness: number })[] = [];
  let start = 1;
  for (const anchor of Uint32Array.from(rarest.flatMap((lines) => lines.slice(0, mostSearched.lines))).sort()) {
    const at = firstFrom(ends, anchor);
    const [before, end] = [ends[at - 1] ?? 0, ends[at] ?? 0];
    for (start = Math.max(start, anchor - height, before + 1); start <= anchor; start += 1) {
      const nearest = lists.map((lines) => lines[firstFrom(lines, start)] ?? Number.POSITIVE_INFINITY);
      const last = Math.min(start + height, end);
      const likeness = nearest.filter((line) => line <= last).length / lists.length;
      if (likeness < leastLikeness || !nearest.includes(start)) continue;
      const place = { file: files[at] ?? "", startLine: start - before, endLine: start - before + height };
      if (!isNew(place)) continue;
      if (matches.push({ ...place, likeness }) === mostSearched.matches) return matches;
      start = last;
    }
  }
  return matches;
}

/** The index of the first number in a sorted list that is at least `least`. */
function firstFrom(sorted: number[], least: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Runs of three tokens. Names of members and of called functions are kept; a run with none says too little. */
function shapesOf(line: string): string[] {
  const tokens = [...line.slice(0, 300).matchAll(token)].map(([text, member, call]) =>
    member || call || !/^[\p{L}_$]/u.test(text) ? text.replace(/\s/g, "") : "_",
  );
  return tokens
    .slice(2)
    .map((_, index) => tokens.slice(index, index + 3).join(" "))
    .filter((shape) => /[\p{L}\d]|[-+*/%<>!&|]/u.test(shape));
}
