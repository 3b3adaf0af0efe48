import { cached } from "../../collections.js";
import { objectOf, readToml, textOf } from "../../settings.js";
import type { Project } from "../language.js";
import type { Resolver } from "../tree-sitter/dialect.js";
import type { Detail } from "../tree-sitter/facts.js";
import { filesNamed, folderOf, foldersAbove, joinPath } from "../tree-sitter/files.js";
import { parentKey } from "../tree-sitter/table.js";

/** A module's key is the path of the folder in which its submodules lie. */
export function rustResolver(project: Project<Detail>): Resolver {
  const { paths } = project;
  const libraries = new Map<string, string>();
  const renamed = new Map<string, string>();
  for (const file of filesNamed(paths, "Cargo.toml")) {
    const manifest = readToml(project.read(file) ?? "");
    const library = objectOf(manifest.lib);
    const name = textOf(library.name) ?? textOf(objectOf(manifest.package).name);
    const root = joinPath(folderOf(file), textOf(library.path) ?? "src/lib.rs");
    if (name && paths.has(root)) libraries.set(crateName(name), root);
    const tables = [manifest.dependencies, manifest["dev-dependencies"], manifest["build-dependencies"]];
    for (const [alias, dependency] of tables.flatMap((table) => Object.entries(objectOf(table)))) {
      const original = textOf(objectOf(dependency).package);
      if (original) renamed.set(`${folderOf(file)} ${crateName(alias)}`, crateName(original));
    }
  }
  const libraryRoots = new Set(libraries.values());
  const isLoneRoot = (file: string) =>
    /(?:^|\/)(?:tests|examples|benches|src\/bin)\/[^/]+$|(?:^|\/)build\.rs$/.test(file) &&
    !/(?:^|\/)src\/(?!bin\/)/.test(file);

  const modules = new Map<string, Set<string | undefined>>();
  const declares = (file: string, name: string) =>
    cached(modules, file, () => new Set(project.facts(file)?.detail.imports.map(({ module }) => module))).has(name);

  /** A `main.rs` is a crate's root unless it is someone's `mod main;`. */
  function isBinary(file: string): boolean {
    if (!/(?:^|\/)main\.rs$/.test(file)) return false;
    const folder = folderOf(file);
    return ![`${folder}.rs`, joinPath(folder, "mod.rs"), joinPath(folder, "lib.rs")].some((each) =>
      declares(each, "main"),
    );
  }

  function namespaceOf(file: string): string {
    if (libraryRoots.has(file)) return parentKey(`/${file}`);
    if (!isBinary(file)) return `/${file}`.replace(/(?:\/(?:mod|lib))?\.rs$/, "");
    // A binary beside a library is a crate of its own.
    return paths.has(joinPath(folderOf(file), "lib.rs")) ? `/${file}` : parentKey(`/${file}`);
  }

  const crates = new Map<string, string | undefined>();
  const crateOf = (file: string) => cached(crates, file, () => findCrate(file));

  function findCrate(file: string): string | undefined {
    if (isLoneRoot(file) || libraryRoots.has(file) || isBinary(file)) return namespaceOf(file);
    for (const folder of foldersAbove(file)) {
      const [library, binary] = [joinPath(folder, "lib.rs"), joinPath(folder, "main.rs")];
      const roots = [library, binary].filter((root) => paths.has(root) && (root === library || isBinary(root)));
      const [module = ""] = file.slice(folder ? folder.length + 1 : 0).split(/\/|\.rs$/);
      const root = roots.find((each) => declares(each, module)) ?? roots[0];
      if (root) return namespaceOf(root);
    }
    return [...libraryRoots].map(namespaceOf).find((key) => `/${file}`.startsWith(`${key}/`));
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
      if (name === "super") {
        const parent = parentKey(namespace);
        return crateOf(file) === `${parent}/main.rs` ? crateOf(file) : parent;
      }
      if (name === "crate") return crateOf(file);
      const original = foldersAbove(file).flatMap((folder) => renamed.get(`${folder} ${name}`) ?? []);
      const root = libraries.get(original[0] ?? name);
      return root && namespaceOf(root);
    },
  };
}

function crateName(name: string): string {
  return name.replaceAll("-", "_");
}
