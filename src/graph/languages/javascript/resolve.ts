import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { objectOf } from "../../settings.js";
import type { Project } from "../language.js";
import { scriptExtensions } from "./extensions.js";
import { aliasesFor, nearestPackage, type Package, packagesNamed, splitPackageName } from "./manifests.js";

export interface Resolution {
  target: string;
  guess: boolean;
}

/**
 * The file of the repository that a specifier names. It works from the list of paths and the manifests alone,
 * because `node_modules` and build output are usually absent.
 */
export function resolveSpecifier(project: Project, from: string, written: string): Resolution | undefined {
  const specifier = written.replace(/\?.*/s, "");
  const dir = posix.dirname(from);
  if (/^\.\.?(\/|$)/.test(specifier)) {
    const path = posix.join(dir, specifier, /(^|\/)\.\.?$/.test(specifier) ? "/" : "");
    const resolution = project.shared(`at ${path}`, () => atPath(project, path));
    return resolution && { ...resolution, target: twinFor(project, from, path, resolution.target) };
  }
  if (specifier.startsWith("node:")) return undefined;
  const root = configRoot(project, dir);
  return project.shared(`resolve ${root}\0${specifier}`, () => resolveBare(project, root, specifier));
}

/** Where a source and its compiled file lie side by side, TypeScript reads the source and Node the other. */
function twinFor({ paths }: Project, from: string, named: string, target: string): string {
  const isTyped = /\.[cm]?tsx?$/.test(from);
  if (!isTyped && target === named) return target;
  const twin = isTyped ? target.replace(/(?<=\.[cm]?)js(x?)$/, "ts$1") : target.replace(/\.tsx?$/, ".js");
  return twin !== target && paths.has(twin) ? twin : target;
}

function atPath(project: Project, path: string): Resolution | undefined {
  return certain(probe(project, path)) ?? inFolder(project, path) ?? builtFrom(project, path);
}

/** The nearest folder with a manifest. Bare specifiers mean the same in all the folders that share it. */
function configRoot(project: Project, dir: string): string {
  const hasManifest = ["package.json", "tsconfig.json", "jsconfig.json"].some((name) =>
    project.paths.has(posix.join(dir, name)),
  );
  return hasManifest || dir === "." ? dir : configRoot(project, posix.dirname(dir));
}

function resolveBare(project: Project, root: string, specifier: string): Resolution | undefined {
  const { paths, baseUrl } = aliasesFor(project, root);
  for (const path of [...matchPatterns(paths, specifier), ...(baseUrl ? [posix.join(baseUrl, specifier)] : [])]) {
    const resolution = atPath(project, path);
    if (resolution) return resolution;
  }
  const own = nearestPackage(project, root);
  if (specifier.startsWith("#")) {
    const targets = matchPatterns(own?.imports ?? {}, specifier);
    const other = targets.find((target) => !/^[.#]/.test(target));
    return (own && firstEntry(project, own, targets)) ?? (other ? resolveBare(project, root, other) : undefined);
  }
  if (isBuiltin(specifier)) return undefined;

  const { name, subpath } = splitPackageName(specifier);
  const candidates = own?.name === name ? [own] : packagesNamed(project, name);
  const [found] = candidates;
  if (found) {
    const resolution = inPackage(project, found, subpath);
    return resolution && { ...resolution, guess: resolution.guess || candidates.length > 1 };
  }
  // Aliases that frameworks set in their own config, or in a tsconfig that they generate.
  const conventional = /^[@~]\//.test(specifier) ? specifier.slice(2) : /^\$(lib(\/.*)?)$/.exec(specifier)?.[1];
  if (conventional === undefined) return undefined;
  const under = (folder: string) => probe(project, posix.join(own?.dir ?? ".", folder, conventional));
  return guessed(under("src") ?? under("."));
}

const certain = (target?: string) => (target === undefined ? undefined : { target, guess: false });
const guessed = (target?: string) => (target === undefined ? undefined : { target, guess: true });

const sourcesOf: Record<string, string[]> = {
  ".js": [".ts", ".tsx", ".jsx", ".d.ts"],
  ".jsx": [".tsx"],
  ".mjs": [".mts", ".d.mts"],
  ".cjs": [".cts", ".d.cts"],
};
const endings = [...scriptExtensions, ".d.ts", ".json"];

/** The file at this path, with or without its extension, or its folder's index. */
function probe({ paths }: Project, path: string): string | undefined {
  if (paths.has(path)) return path;
  const extension = posix.extname(path);
  const firstOf = (stem: string, tails: string[]) => {
    const tail = tails.find((each) => paths.has(stem + each));
    return tail && stem + tail;
  };
  return (
    firstOf(path.slice(0, path.length - extension.length), sourcesOf[extension] ?? []) ??
    firstOf(path, endings) ??
    firstOf(posix.join(path, "index"), endings)
  );
}

function inFolder(project: Project, path: string): Resolution | undefined {
  const manifest =
    project.paths.has(posix.join(path, "package.json")) && nearestPackage(project, posix.join(path, "."));
  return manifest ? inPackage(project, manifest, ".") : undefined;
}

function inPackage(project: Project, found: Package, subpath: string): Resolution | undefined {
  const { exports } = found;
  const isMap = typeof exports === "object" && Object.keys(exports ?? {}).some((key) => key.startsWith("."));
  const entries = matchPatterns(isMap ? (exports as object) : { ".": exports }, subpath);
  const main = subpath === "." ? stringsIn([found.source, found.module, found.main, found.types]) : [];
  const resolution = firstEntry(project, found, [...entries, ...main, subpath]);
  return resolution ?? guessed(probe(project, posix.join(found.dir, "src", subpath)));
}

function firstEntry(project: Project, { dir }: Package, entries: string[]): Resolution | undefined {
  const paths = entries.map((entry) => posix.join(dir, entry));
  const present = paths.flatMap((path) => probe(project, path) ?? []);
  const code = present.find((path) => !/\.d\.[cm]?ts$/.test(path));
  return certain(code) ?? paths.map((path) => builtFrom(project, path)).find(Boolean) ?? certain(present[0]);
}

/** The source of build output that is absent. It is certain when the package's tsconfig says where it builds to. */
function builtFrom(project: Project, path: string): Resolution | undefined {
  const dir = nearestPackage(project, posix.dirname(path))?.dir ?? ".";
  const stem = posix.relative(`/${dir}`, `/${path}`).replace(/(\.d)?\.[cm]?[jt]sx?$/, "");
  const { outDir, rootDir } = aliasesFor(project, dir);
  const built = posix.join(dir, stem);
  if (outDir && built.startsWith(`${outDir}/`)) {
    const rest = built.slice(outDir.length);
    const roots = rootDir ? [rootDir] : [posix.join(dir, "src"), dir];
    const source = roots.map((root) => probe(project, posix.join(root, rest))).find(Boolean);
    if (source) return certain(source);
  }
  const rest = /^(?:(?:dist|build|lib|out|esm|cjs|es|types)\/)+(.*?)(?:\.(?:esm|cjs|min))?$/.exec(stem)?.[1];
  if (rest === undefined) return undefined;
  return guessed(["src", "source", "."].map((root) => probe(project, posix.join(dir, root, rest))).find(Boolean));
}

/** The targets of the key that matches best, as in tsconfig's `paths` and package.json's `exports` and `imports`. */
function matchPatterns(patterns: object, specifier: string): string[] {
  let best: { prefix: string; suffix: string; targets: string[] } | undefined;
  for (const [pattern, value] of Object.entries(patterns)) {
    if (pattern === specifier) return stringsIn(value);
    const [prefix = "", suffix] = pattern.split("*");
    if (suffix === undefined || !specifier.startsWith(prefix) || !specifier.endsWith(suffix)) continue;
    if (best && (best.prefix.length - prefix.length || best.suffix.length - suffix.length) >= 0) continue;
    const matched = specifier.slice(prefix.length, specifier.length - suffix.length);
    best = { prefix, suffix, targets: stringsIn(value).map((target) => target.replaceAll("*", () => matched)) };
  }
  return best?.targets ?? [];
}

const deepestCondition = 20;

/** Every target, under any condition. */
function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  return depth > deepestCondition ? [] : Object.values(objectOf(value)).flatMap((each) => stringsIn(each, depth + 1));
}
