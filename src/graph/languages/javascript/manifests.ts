import { posix } from "node:path";
import { addTo } from "../../collections.js";
import { listOf, objectOf, readJsonc, type Settings, textOf, textsOf } from "../../settings.js";
import type { Project } from "../language.js";

export interface Package extends Settings {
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
      .map((reference) => posix.join(dir, textOf(objectOf(reference).path) ?? ""))
      .filter((each) => posix.dirname(each) === dir && project.paths.has(each));
    const options = optionsOf(project, [path, ...referred]);
    const located = (base: string, text: string) =>
      text.startsWith(configDir) ? posix.join(dir, text.slice(configDir.length), ".") : posix.join(base, text, ".");
    const folder = (name: string) => {
      const text = textOf(options[name]?.value);
      return text === undefined ? undefined : located(options[name]?.dir ?? dir, text);
    };
    const base = folder("baseUrl") ?? options.paths?.dir ?? dir;
    const patterns = Object.entries(objectOf(options.paths?.value));
    return {
      paths: Object.fromEntries(patterns.map(([key, list]) => [key, textsOf(list).map((each) => located(base, each))])),
      baseUrl: folder("baseUrl"),
      outDir: folder("outDir"),
      rootDir: folder("rootDir"),
    };
  });
}

const configDir = `\${configDir}`;

/** Each compiler option, with the folder of the config that set it. */
type Options = Record<string, { value: unknown; dir: string }>;

/** The first config wins, and each wins over those that it extends, of which the last wins. */
function optionsOf(project: Project, configs: string[]): Options {
  const options: Options = Object.create(null);
  const seen = new Set<string>();
  const pending = configs.toReversed();
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    if (seen.has(path)) continue;
    seen.add(path);
    const dir = posix.dirname(path);
    const config = readJson(project, path);
    for (const [name, value] of Object.entries(objectOf(config.compilerOptions))) options[name] ??= { value, dir };
    for (const base of textsOf(config.extends)) {
      const found = extendedConfig(project, dir, base);
      if (found) pending.push(found);
    }
  }
  return options;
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

function readJson(project: Project, path: string): Settings {
  return readJsonc(project.read(path) ?? "");
}
