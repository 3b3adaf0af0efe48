import { posix } from "node:path";
import { addTo, cached } from "../../collections.js";
import type { Project } from "../language.js";
import type { Resolver } from "../tree-sitter/dialect.js";
import type { Detail } from "../tree-sitter/facts.js";
import { filesNamed, folderOf, foldersAbove, joinPath } from "../tree-sitter/files.js";

const localReplacement = /^[ \t]*(?:replace[ \t]+)?"?([^\s"]+)"?(?:[ \t]+v\S+)?[ \t]+=>[ \t]+"?(\.[^\s"]*)/gm;

export function goResolver(project: Project<Detail>): Resolver {
  const packageOf = (file: string) => project.facts(file)?.detail.package ?? "";
  const packages = new Map<string, Map<string, string[]>>();
  for (const path of project.paths) {
    if (path.endsWith(".go") && !path.endsWith("_test.go") && !["main", ""].includes(packageOf(path))) {
      addTo(
        cached(packages, folderOf(path), () => new Map()),
        packageOf(path),
        path,
      );
    }
  }

  /** Files that no build includes may be of another package. The real one is named for the folder, or is the largest. */
  function filesIn(folder: string): string[] {
    const byName = packages.get(folder) ?? new Map<string, string[]>();
    return byName.get(posix.basename(folder)) ?? [...byName.values()].sort((a, b) => b.length - a.length)[0] ?? [];
  }

  // Module path to folder: as each folder's go.mod and go.work say, and for the repository as a whole.
  const declaredIn = new Map<string, Map<string, string>>();
  const anywhere = new Map<string, string>();
  for (const manifest of [...filesNamed(project.paths, "go.mod"), ...filesNamed(project.paths, "go.work")]) {
    const folder = folderOf(manifest);
    const text = project.read(manifest) ?? "";
    const modules = declaredIn.get(folder) ?? new Map<string, string>();
    declaredIn.set(folder, modules);
    const own = /^[ \t]*module[\s(]+["`]?([^\s"`]+)/m.exec(text)?.[1];
    if (own) for (const map of [modules, anywhere]) map.set(own, folder);
    for (const [, module = "", target = ""] of text.matchAll(localReplacement)) {
      modules.set(module, joinPath(folder, target));
    }
  }

  function folderFor(importPath: string, file: string): string | undefined {
    const maps = [...foldersAbove(file).flatMap((folder) => declaredIn.get(folder) ?? []), anywhere];
    for (let module = importPath; module; module = folderOf(module)) {
      const root = maps.find((map) => map.has(module))?.get(module);
      if (root !== undefined) return joinPath(root, importPath.slice(module.length));
    }
    return undefined;
  }

  const namespaceOf = (file: string) => `${folderOf(file)}:${packageOf(file)}`;
  return {
    namespaceOf,
    module(importPath, file) {
      const folder = folderFor(importPath, file);
      const files = folder === undefined ? [] : filesIn(folder);
      return files[0] ? { files, namespace: namespaceOf(files[0]), name: packageOf(files[0]) } : undefined;
    },
  };
}
