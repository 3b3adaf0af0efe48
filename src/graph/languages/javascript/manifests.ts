import { createRequire } from "node:module";
import { posix } from "node:path";
import { addTo } from "../../collections.js";
import type { Project } from "../language.js";

type Json = Record<string, unknown>;

export interface Package extends Json {
  dir: string;
  imports?: object;
}

/** From a tsconfig.json or jsconfig.json. Every path is relative to the repository. */
export interface Aliases {
  paths: Record<string, string[]>;
  baseUrl?: string;
  outDir?: string;
  rootDir?: string;
}

export function nearestPackage(project: Project, dir: string): Package | undefined {
  if (dir.startsWith("..")) return undefined;
  const path = posix.join(dir, "package.json");
  if (!project.paths.has(path))
    return dir === posix.dirname(dir) ? undefined : nearestPackage(project, posix.dirname(dir));
  return project.shared(`package ${path}`, () => {
    const manifest = readJson(project, path);
    return { ...manifest, imports: objectOf(manifest.imports), dir: posix.dirname(path) };
  });
}

/** The repository's packages of this name, shallowest first. A test fixture that borrows a name is not one. */
export function packagesNamed(project: Project, name: string): Package[] {
  const byName = project.shared("packages", () => {
    const index = new Map<unknown, Package[]>();
    const paths = project
      .pathsNamed("package.json")
      .filter((path) => !/(^|\/)(node_modules|_*fixtures?_*)\//.test(path));
    for (const path of paths.sort((a, b) => a.split("/").length - b.split("/").length)) {
      const found = nearestPackage(project, posix.dirname(path)) as Package;
      addTo(index, found.name, found);
    }
    return index;
  });
  return byName.get(name) ?? [];
}

/** What the nearest config at or above `dir` says. */
export function aliasesFor(project: Project, dir: string): Aliases {
  const path = ["tsconfig.json", "jsconfig.json"]
    .map((name) => posix.join(dir, name))
    .find((each) => project.paths.has(each));
  if (!path) return dir === posix.dirname(dir) ? { paths: {} } : aliasesFor(project, posix.dirname(dir));
  return project.shared(`aliases ${path}`, () => {
    // A "solution" config holds no options, and only refers to the configs that do.
    const referred = listOf(readJson(project, path).references)
      .map((reference) => posix.join(dir, String(objectOf(reference).path)))
      .filter((each) => posix.dirname(each) === dir && project.paths.has(each));
    const options: Options = Object.assign(
      {},
      ...[...referred.reverse(), path].map((each) => optionsOf(project, each, [])),
    );
    const located = (base: string, value: unknown) => {
      const text = String(value);
      return text.startsWith(configDir)
        ? posix.join(dir, text.slice(configDir.length), ".")
        : posix.join(base, text, ".");
    };
    const folder = (name: string) => options[name] && located(options[name].dir, options[name].value);
    const base = folder("baseUrl") ?? options.paths?.dir ?? dir;
    const patterns = Object.entries(objectOf(options.paths?.value));
    return {
      paths: Object.fromEntries(patterns.map(([key, list]) => [key, listOf(list).map((each) => located(base, each))])),
      baseUrl: folder("baseUrl"),
      outDir: folder("outDir"),
      rootDir: folder("rootDir"),
    };
  });
}

const configDir = `\${configDir}`;

/** Each compiler option, with the folder of the config that set it. */
type Options = Record<string, { value: unknown; dir: string }>;

function optionsOf(project: Project, path: string, extenders: string[]): Options {
  if (extenders.includes(path)) return {};
  const dir = posix.dirname(path);
  const config = readJson(project, path);
  const inherited = listOf(config.extends).map((base) => {
    const found = extendedConfig(project, dir, String(base));
    return found ? optionsOf(project, found, [...extenders, path]) : {};
  });
  const own = Object.entries(objectOf(config.compilerOptions)).map(([name, value]) => [name, { value, dir }]);
  return Object.assign({}, ...inherited, Object.fromEntries(own));
}

function extendedConfig(project: Project, dir: string, specifier: string): string | undefined {
  const { name, subpath } = splitPackageName(specifier);
  const [base, rest] = specifier.startsWith(".") ? [dir, specifier] : [packagesNamed(project, name)[0]?.dir, subpath];
  if (base === undefined) return undefined;
  const path = posix.join(base, rest);
  return [path, `${path}.json`, posix.join(path, "tsconfig.json")].find((each) => project.paths.has(each));
}

/** `@scope/name/a/b` is the package `@scope/name` and the subpath `./a/b`. */
export function splitPackageName(specifier: string): { name: string; subpath: string } {
  const [, name = "", rest = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
  return { name, subpath: `.${rest}` };
}

/** Comments and trailing commas are allowed, and of a damaged file the readable part is used. */
function readJson(project: Project, path: string): Json {
  const { parse }: typeof import("jsonc-parser") = createRequire(import.meta.url)("jsonc-parser");
  return objectOf(parse(project.read(path) ?? ""));
}

function objectOf(value: unknown): Json {
  return typeof value === "object" && value !== null ? (value as Json) : {};
}

function listOf(value: unknown): unknown[] {
  return value === undefined ? [] : [value].flat();
}
