import { readDismissals } from "../dist/findings/dismissals.js";
import { readStored, writeStored } from "../dist/repo/stored.js";
import { nearby } from "./changes.mjs";

const version = 1;

/**
 * Adds the new bugs of earlier runs to those of this one, and stores them all. A model that is asked again may miss
 * what it found before, so a bug is forgotten only when the code around it changes or a person dismisses it.
 */
export function withEarlierBugs(path, bugs, { linesOf }) {
  const dismissed = new Set(readDismissals(process.cwd()).map(({ id }) => id));
  const earlier = (readStored(path, version)?.bugs ?? []).filter(
    ({ finding, code }) => !dismissed.has(finding.id) && linesOf(finding.file).join("\n").includes(code),
  );
  const known = new Set(earlier.map(({ finding }) => `${finding.id} ${finding.severity}`));
  const fresh = bugs
    .filter(({ id, severity }) => !known.has(`${id} ${severity}`))
    .map((finding) => {
      const lines = linesOf(finding.file).slice(Math.max(0, finding.startLine - 1 - nearby), finding.endLine + nearby);
      return { finding, code: lines.join("\n") };
    });
  writeStored(path, version, { bugs: [...earlier, ...fresh] });
  return [...bugs, ...earlier.map(({ finding }) => finding)];
}
