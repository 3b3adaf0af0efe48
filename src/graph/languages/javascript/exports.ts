import { extname } from "node:path";
import { cached } from "../../collections.js";
import type { Project } from "../language.js";
import { scriptExtensions } from "./extensions.js";
import { type Resolution, resolveSpecifier } from "./resolve.js";
import type { ScriptDetail } from "./terms.js";

export interface Modules {
  isScript(file: string): boolean;
  resolve(from: string, specifier: string): Resolution | undefined;
  /** The file that gives `barrel` this name through `export *`, at any depth. */
  starExporter(barrel: string, name: string): string | undefined;
}

/** Serves one file's links. */
export function modulesOf(project: Project<ScriptDetail>): Modules {
  const resolutions = new Map<string, Map<string, Resolution | undefined>>();
  const isScript = (file: string) => scriptExtensions.includes(extname(file));

  function starExports(barrel: string): Map<string, string> {
    const exporters = new Map<string, string>();
    const reached = new Set([barrel]);
    for (const file of reached) {
      const detail = isScript(file) ? project.facts(file)?.detail : undefined;
      for (const name of Object.keys(detail?.exports ?? {})) if (!exporters.has(name)) exporters.set(name, file);
      for (const specifier of detail?.starExports ?? []) {
        const target = resolveSpecifier(project, file, specifier)?.target;
        if (target) reached.add(target);
      }
    }
    return exporters;
  }

  return {
    isScript,
    resolve: (from, specifier) =>
      cached(
        cached(resolutions, from, () => new Map()),
        specifier,
        () => resolveSpecifier(project, from, specifier),
      ),
    starExporter: (barrel, name) => project.shared(`exports ${barrel}`, () => starExports(barrel)).get(name),
  };
}
