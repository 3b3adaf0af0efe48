import { posix } from "node:path";
import type { Project } from "../project.js";
import type { Rule } from "../rule.js";
import { nearMiss } from "../words.js";

export const missingModule: Rule = {
  id: "missing-module",
  summary: "A relative import of a file that is not there, beside one with nearly that name",
  languages: ["javascript"],
  category: "compile",
  severity: "high",
  silent: false,
  file: (file, project) =>
    (project.facts.get(file)?.requires ?? []).flatMap(({ specifier, at }) => {
      const meant = misspeltFile(file, specifier, project);
      if (!meant) return [];
      const onlyCase = meant.toLowerCase() === stemOf(specifier).toLowerCase();
      return {
        at,
        title: `\`${specifier}\` does not exist; the file is named \`${meant}\``,
        what: `No file matches \`${specifier}\`. The folder that it points to holds \`${meant}\`.`,
        why: onlyCase
          ? "The names differ in case, so the import works on macOS and Windows and fails on Linux."
          : "The import fails, and takes this file with it.",
        fix: `Spell the name \`${meant}\`.`,
      };
    }),
};

/** With no near miss the file may be built or ignored by git, so its absence proves nothing. */
function misspeltFile(importer: string, specifier: string, project: Project): string | undefined {
  if (project.graph.imports(importer).some((edge) => edge.specifier === specifier)) return undefined;
  const path = posix.join(posix.dirname(importer), specifier);
  const isAbsent = project.snapshot.absent.some((dir) => `${path}/`.startsWith(`${dir}/`));
  if (isAbsent || /[?!]/.test(specifier) || project.filesIn(path).length > 0) return undefined;
  const stems = project.filesIn(posix.dirname(path)).flatMap((each) => (each === importer ? [] : stemOf(each)));
  return stems.includes(stemOf(path)) ? undefined : nearMiss(stemOf(path), stems);
}

function stemOf(path: string): string {
  return posix.basename(path).replace(/(?<=.)\..*/, "");
}
