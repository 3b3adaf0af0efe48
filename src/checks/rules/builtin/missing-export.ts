import type { SharedFacts } from "../facts.js";
import type { LinkedUse, Project } from "../project.js";
import type { Rule } from "../rule.js";
import { listed, nearMiss } from "../words.js";

export const missingExport: Rule = {
  id: "missing-export",
  summary: "An import or read of a name that the module does not export",
  languages: ["javascript", "python"],
  category: "compile",
  severity: "high",
  silent: false,
  missing(use, project) {
    const { name, owner, how, at } = use;
    if (owner.kind !== "module") return undefined;
    const { exports, format } = (project.facts.get(owner.file) as SharedFacts).module;
    if (mayExist(use, format, project)) return undefined;
    const names = Object.keys(exports);
    const meant = nearMiss(name, names);
    const verb = format === "python" ? "define" : "export";
    const atLoad = how === "imported" && format !== "commonjs";
    const has = meant ? `\`${meant}\`` : listed(names.filter((each) => !each.startsWith("_"))) || "nothing";
    const meantAt = meant ? project.text(owner.file).search(new RegExp(`\\b${meant.replace(/\W/g, ".")}\\b`)) : -1;
    return {
      at,
      title: name === "default" ? `${owner.file} has no default export` : `${owner.file} does not ${verb} \`${name}\``,
      what: `This ${how === "imported" ? "imports" : "reads"} \`${name}\` from ${owner.file}, which ${verb}s ${has}.`,
      why: atLoad
        ? "The import fails when it is compiled or run, and takes this file with it."
        : format === "python"
          ? "Python raises `AttributeError` whenever this runs."
          : "The value is always `undefined`, and calling it throws a `TypeError`.",
      fix: meant ? `Use \`${meant}\`.` : `Use a name that ${owner.file} has, or ${verb} \`${name}\` there.`,
      // Nothing fails until some file uses the name that is passed on.
      severity: how === "re-exported" ? "low" : undefined,
      category: atLoad ? "compile" : "runtime",
      promise: meantAt < 0 ? undefined : { file: owner.file, start: meantAt },
      // A package's submodule may be compiled, generated or ignored by git.
      lead: owner.file.endsWith("__init__.py") && !meant && /^_|version|_pb2|local|settings|config|secret/.test(name),
    };
  },
};

function mayExist({ name, owner, how, guarded }: LinkedUse, format: string, project: Project): boolean {
  if (/^__\w+(__|Module)$/.test(name) || project.anyFile("patched", name)) return true;
  if (format === "commonjs" && name in Object.prototype) return true;
  const declarations = owner.file.replace(/\.py$/, ".pyi").replace(/\.([cm]?)js$/, ".d.$1ts");
  if (declarations !== owner.file && project.paths.has(declarations)) return true;
  if (format === "esm" && how === "imported") {
    // A JavaScript file exports its JSDoc and Flow types too.
    return !/\.[cm]?tsx?$/.test(owner.file) && (guarded || /@(typedef|callback)\b/.test(project.text(owner.file)));
  }
  if (guarded || project.anyFile("assigned", name)) return true;
  return format === "commonjs" && project.text(owner.file).includes(`this.${name} =`);
}
