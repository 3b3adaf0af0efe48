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
  file: (file, project, { requires }) =>
    requires.flatMap(({ specifier, at }) => {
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
  const wanted = stemOf(path);
  const siblings = project.filesIn(posix.dirname(path)).filter((each) => each !== importer);
  if (siblings.some((each) => `${posix.basename(each)}.`.startsWith(`${wanted}.`))) return undefined;
  // A stylesheet that is built from `styles.scss` is no slip for it.
  const fitting = siblings.filter((each) => importable.test(each) || posix.extname(each) === posix.extname(path));
  return nearMiss(wanted, fitting.map(stemOf));
}

/** The endings that an import may leave out, or write in place of one another. */
const importable = /(\.d)?\.([cm]?[jt]sx?|json|vue|svelte)$/;

function stemOf(path: string): string {
  return posix.basename(path).replace(importable, "");
}
