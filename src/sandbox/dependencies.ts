import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { type Entry, emptyFolder, type Folder } from "./copy.js";
import { isInside, namesIn, realPath, textAt } from "./files.js";
import type { WorkspaceSource } from "./types.js";

/** An installed folder that the copy borrows from the user's repository. */
export interface Dependency {
  kind: "node" | "python" | "vendor";
  /** Relative to the repository. */
  path: string;
  /** Where it really is. */
  from: string;
}

const manifest =
  /^(package\.json|pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile|go\.mod|Cargo\.toml|composer\.json|Gemfile)$/;
const kinds = { node_modules: "node", ".venv": "python", venv: "python", env: "python", vendor: "vendor" } as const;

/** What is installed in the origin's `folder`, given the names that the source has there. */
export function dependenciesIn(
  { dir, origin, prepared }: WorkspaceSource,
  folder: string,
  names: string[],
): Dependency[] {
  if (folder !== "." && !names.some((name) => manifest.test(name))) return [];
  return Object.entries(kinds).flatMap(([name, kind]) => {
    const path = join(folder, name);
    const from = realPath(join(origin, path));
    if (!from || !lstatSync(from).isDirectory()) return [];
    // An install script can leave a link to a folder of the user's.
    if (prepared && from !== join(origin, path)) return [];
    const isPartOfSource = dir !== origin && names.includes(name) && holdsPackages(join(dir, path));
    if (isPartOfSource) return [];
    // A repository can commit a link to anywhere, so a link counts only when its target is plainly what it claims.
    const genuine = {
      node: basename(from) === "node_modules" || from === join(origin, path),
      python: existsSync(join(from, "pyvenv.cfg")),
      vendor: from === join(origin, path),
    };
    return genuine[kind] ? [{ kind, path, from }] : [];
  });
}

/** A folder may be tracked only for the sake of a `.gitkeep` or a README. */
function holdsPackages(folder: string): boolean {
  return lstatSync(folder).isDirectory() && namesIn(folder).some((name) => !/^(\.|readme)/i.test(name));
}

/** What an editable install made among the source, and without which a Python package does not import. */
export function builtIn({ origin }: WorkspaceSource, folder: string, names: string[]): [string, Entry][] {
  const path = join(origin, folder);
  if (realPath(path) !== path) return [];
  return namesIn(path)
    .filter((name) => /^_*version_*\.py$|\.(abi3|cpython-[\w-]+)\.so$/.test(name) && !names.includes(name))
    .filter((name) => lstatSync(join(path, name)).isFile())
    .map((name) => [name, { kind: "file", from: join(path, name) }]);
}

/** Where, below a mirrored node_modules, the real one appears. */
export const sharedModules = ".shared/node_modules";
const caches = new Set([".cache", ".tmp", ".vite", ".vite-temp", ".vitest", ".shared"]);

/**
 * A writable node_modules for a sandbox with no overlays: a link to each installed package, with no caches.
 * Links that were already there are kept, so a workspace package leads into the copy at `root`.
 */
export function mirrorModules(modules: Dependency, origin: string, root: string, shared: Entry): Folder {
  function mirror(folder: string): Folder {
    const entries = new Map<string, Entry>();
    for (const child of readdirSync(join(modules.from, folder), { withFileTypes: true })) {
      const path = join(folder, child.name);
      if (caches.has(path)) continue;
      if (child.isSymbolicLink()) entries.set(child.name, { kind: "link", to: retarget(path) });
      else if (child.isDirectory() && /^(@[^/]+|\.bin)$/.test(path)) entries.set(child.name, mirror(path));
      else entries.set(child.name, { kind: "link", to: relative(folder, join(sharedModules, path)) });
    }
    return { kind: "folder", entries };
  }
  function retarget(path: string): string {
    const target = resolve(dirname(join(origin, modules.path, path)), readlinkSync(join(modules.from, path)));
    return isInside(target, origin) ? join(root, relative(origin, target)) : target;
  }
  const top = mirror(".");
  const holder = emptyFolder();
  holder.entries.set(basename(sharedModules), shared);
  top.entries.set(dirname(sharedModules), holder);
  return top;
}

/** Other node_modules folders that this one's packages link into, such as a global store. */
export function linkedStores({ from }: Dependency, origin: string): string[] {
  const packages = namesIn(from).flatMap((name) =>
    name.startsWith("@") ? namesIn(join(from, name)).map((scoped) => join(from, name, scoped)) : [join(from, name)],
  );
  return packages
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    .flatMap((path) => realPath(path)?.match(/^.*?\/node_modules(?=\/)/) ?? [])
    .filter((store) => !isInside(store, origin));
}

/** The folders of the origin, relative to it, that a virtualenv's editable installs import from. */
export function editablePaths(virtualenv: string, origin: string): string[] {
  const sites = namesIn(join(virtualenv, "lib")).map((python) => join(virtualenv, "lib", python, "site-packages"));
  const paths = sites.flatMap((site) =>
    namesIn(site).flatMap((name) => {
      if (name.endsWith(".pth")) return textAt(join(site, name)).split(/\r?\n/).filter(isAbsolute);
      if (!/^__editable__.*_finder\.py$/.test(name)) return [];
      const mapping = /^MAPPING\b.*$/m.exec(textAt(join(site, name)))?.[0] ?? "";
      return [...mapping.matchAll(/'([\w.]+)': '([^']+)'/g)].map(([, module = "", path = ""]) =>
        join(path, "../".repeat(module.split(".").length), "."),
      );
    }),
  );
  return paths.filter((path) => isInside(path, origin)).map((path) => relative(origin, path));
}
