import { createRequire } from "node:module";
import type { Project } from "../language.js";
import type { Resolver } from "../tree-sitter/dialect.js";
import { filesNamed, folderOf, foldersAbove, joinPath } from "../tree-sitter/files.js";
import { parentKey } from "../tree-sitter/table.js";

interface Manifest {
  package?: { name?: unknown };
  lib?: { name?: unknown; path?: unknown };
  dependencies?: Record<string, { package?: unknown }>;
}

/** A module's key is the path of the folder in which its submodules lie. */
export function rustResolver(project: Project): Resolver {
  const { paths } = project;
  const libraries = new Map<string, string>();
  const renamed = new Map<string, string>();
  for (const file of filesNamed(paths, "Cargo.toml")) {
    const manifest = readManifest(project.read(file) ?? "");
    const name = manifest.lib?.name ?? manifest.package?.name;
    const root = joinPath(folderOf(file), String(manifest.lib?.path ?? "src/lib.rs"));
    if (name && paths.has(root)) libraries.set(crateName(name), root);
    for (const [alias, dependency] of Object.entries(manifest.dependencies ?? {})) {
      if (dependency.package) renamed.set(`${folderOf(file)} ${crateName(alias)}`, crateName(dependency.package));
    }
  }
  const libraryRoots = new Set(libraries.values());
  const isLoneRoot = (file: string) =>
    /(?:^|\/)(?:tests|examples|benches|src\/bin)\/[^/]+$|(?:^|\/)build\.rs$/.test(file) &&
    !/(?:^|\/)src\/(?!bin\/)/.test(file);

  function namespaceOf(file: string): string {
    // A binary beside a library is a crate of its own.
    if (/(?:^|\/)main\.rs$/.test(file) && paths.has(joinPath(folderOf(file), "lib.rs"))) return `/${file}`;
    return libraryRoots.has(file) ? parentKey(`/${file}`) : `/${file}`.replace(/(?:\/(?:mod|lib|main))?\.rs$/, "");
  }

  function crateOf(file: string): string | undefined {
    if (isLoneRoot(file) || libraryRoots.has(file) || /(?:^|\/)main\.rs$/.test(file)) return namespaceOf(file);
    const roots = foldersAbove(file).flatMap((folder) => [joinPath(folder, "lib.rs"), joinPath(folder, "main.rs")]);
    const root = roots.find((path) => paths.has(path));
    return root
      ? namespaceOf(root)
      : [...libraryRoots].map(namespaceOf).find((key) => `/${file}`.startsWith(`${key}/`));
  }

  return {
    namespaceOf,
    module(name, file, namespace) {
      const folder = isLoneRoot(file) || namespace.endsWith(".rs") ? folderOf(file) : namespace;
      const candidates = name.endsWith(".rs")
        ? [joinPath(folderOf(file), name)]
        : [joinPath(folder, `${name}.rs`), joinPath(folder, name, "mod.rs")];
      const found = candidates.find((path) => paths.has(path));
      return found ? { files: [found], namespace: namespaceOf(found) } : undefined;
    },
    ambient(name, file, namespace) {
      if (name === "self") return namespace;
      if (name === "super") return parentKey(namespace);
      if (name === "crate") return crateOf(file);
      const original = foldersAbove(file).flatMap((folder) => renamed.get(`${folder} ${name}`) ?? []);
      const root = libraries.get(original[0] ?? name);
      return root && namespaceOf(root);
    },
  };
}

function crateName(name: unknown): string {
  return String(name).replaceAll("-", "_");
}

/** A manifest that does not parse names no crate. */
function readManifest(text: string): Manifest {
  const toml: typeof import("smol-toml") = createRequire(import.meta.url)("smol-toml");
  try {
    return toml.parse(text);
  } catch {
    return {};
  }
}
