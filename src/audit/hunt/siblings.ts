import { type Finding, overlaps, type Place } from "../../contract/finding.js";
import { groupBy } from "../../contract/lists.js";
import { fenced } from "../../jobs/prompt.js";
import type { Scene } from "../scene.js";
import { around } from "../source.js";
import { type Exhibit, enclosing, exhibit, nameSites } from "./exhibits.js";

const leastLikeness = 0.7;
const fewestShapes = 3;
const mostCandidates = 8;
const token = /(\.\s*)?[\p{L}_$][\p{L}\p{N}_$]*(\s*\()?|\d[\w.]*|[^\s\w]/gu;

/** For each proven bug, the other places whose code has the same shape, whatever its variables are called. */
export function siblingExhibits(scene: Scene, findings: Finding[]): Exhibit[] {
  const { source, files } = scene;
  const patterns = findings
    .filter(({ status }) => status === "proven")
    .map((finding) => ({
      finding,
      shapes: new Set(finding.quote.split("\n").flatMap(shapesOf)),
      language: source.file(finding.file)?.language,
      matches: [] as (Place & { likeness: number })[],
    }))
    .filter(({ shapes }) => shapes.size >= fewestShapes);
  const byShape = groupBy(
    patterns.flatMap((pattern) => [...pattern.shapes].map((shape) => ({ shape, pattern }))),
    ({ shape }) => shape,
  );
  const reported = groupBy(
    findings.flatMap((finding): Place[] => [finding, ...(finding.alsoAt ?? [])]),
    ({ file }) => file,
  );

  for (const file of patterns.length === 0 ? [] : files.filter(({ tier }) => tier !== 3)) {
    const hits = source
      .lines(file.path)
      .flatMap((line, index) =>
        shapesOf(line).flatMap((shape) => (byShape.get(shape) ?? []).map((hit) => ({ ...hit, line: index + 1 }))),
      );
    for (const [pattern, own] of groupBy(hits, (hit) => hit.pattern)) {
      if (pattern.language !== file.language) continue;
      const height = pattern.finding.endLine - pattern.finding.startLine;
      const byLine = groupBy(own, ({ line }) => line);
      let coveredTo = 0;
      for (const startLine of byLine.keys()) {
        const place = { file: file.path, startLine, endLine: startLine + height };
        const inWindow = Array.from({ length: height + 1 }, (_, offset) => byLine.get(startLine + offset) ?? []).flat();
        const likeness = new Set(inWindow.map(({ shape }) => shape)).size / pattern.shapes.size;
        if (
          startLine <= coveredTo ||
          likeness < leastLikeness ||
          reported.get(file.path)?.some((known) => overlaps(known, place))
        )
          continue;
        pattern.matches.push({ ...place, likeness });
        coveredTo = place.endLine;
      }
    }
  }

  return patterns.flatMap(({ finding, matches }) => {
    const alike = matches.sort((a, b) => b.likeness - a.likeness).slice(0, mostCandidates);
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
