import { addTo } from "../../collections.js";
import type { Project } from "../language.js";
import type { ResolvedModule, Resolver } from "../tree-sitter/dialect.js";
import { folderOf, foldersAbove, joinPath } from "../tree-sitter/files.js";

export function pythonResolver({ paths }: Project): Resolver {
  const sources = [...paths].filter((path) => /\.pyi?$/.test(path));
  const folders = new Set(sources.flatMap(foldersAbove));
  const isPackage = (folder: string) => paths.has(joinPath(folder, "__init__.py"));

  // Packages that another project of the same repository may have installed.
  const topPackages = new Map<string, string[]>();
  for (const folder of folders) {
    if (folder && isPackage(folder) && !isPackage(folderOf(folder))) {
      addTo(topPackages, folder.slice(folder.lastIndexOf("/") + 1), folderOf(folder));
    }
  }

  function at(path: string): ResolvedModule | undefined {
    const file = [joinPath(path, "__init__.py"), `${path}.py`, joinPath(path, "__init__.pyi"), `${path}.pyi`].find(
      (candidate) => paths.has(candidate),
    );
    if (!file && !folders.has(path)) return undefined;
    return { files: file ? [file] : [], namespace: path && `/${path}` };
  }

  function absolute(parts: string[], file: string): ResolvedModule | undefined {
    const [top = ""] = parts;
    const roots = foldersAbove(file)
      .filter((folder) => !isPackage(folder))
      .flatMap((folder) => [folder, joinPath(folder, "src")]);
    const root = roots.find((folder) => at(joinPath(folder, top))?.files.length);
    if (root !== undefined) return at(joinPath(root, ...parts));
    const [installed, ...others] = topPackages.get(top) ?? [];
    if (installed === undefined) return roots.map((folder) => at(joinPath(folder, ...parts))).find(Boolean);
    const module = others.length === 0 ? at(joinPath(installed, ...parts)) : undefined;
    const isProject = ["pyproject.toml", "setup.py", "setup.cfg"].some((manifest) =>
      [installed, folderOf(installed)].some((folder) => paths.has(joinPath(folder, manifest))),
    );
    return module && { ...module, guess: !isProject };
  }

  const known = new Map<string, ResolvedModule | undefined>();
  return {
    // A stub beside its module is left out of that module's names.
    namespaceOf: (file) =>
      file.endsWith(".pyi") && paths.has(file.slice(0, -1))
        ? `/${file}`
        : `/${file}`.replace(/(?:\/__init__)?\.pyi?$/, ""),
    module(module, file) {
      const key = `${folderOf(file)} ${module}`;
      if (known.has(key)) return known.get(key);
      const name = module.replace(/^\.+/, "");
      const dots = module.length - name.length;
      const parts = name.split(".");
      known.set(key, dots ? at(joinPath(folderOf(file), "../".repeat(dots - 1), ...parts)) : absolute(parts, file));
      return known.get(key);
    },
  };
}
