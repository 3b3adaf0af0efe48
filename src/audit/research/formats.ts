import { z } from "zod";

/** A dependency. It has no version if it comes from git or a URL, or is not pinned. The project's own are left out. */
export interface Pin {
  name: string;
  version?: string;
}

export interface LockFormat {
  /** Matches a path. */
  file: RegExp;
  ecosystem: string;
  /** Throws on text that is not in the format. */
  read(text: string): Pin[] | Promise<Pin[]>;
}

export const lockFormats: LockFormat[] = [
  { file: /(^|\/)(package-lock|npm-shrinkwrap)\.json$/, ecosystem: "npm", read: readNpm },
  { file: /(^|\/)pnpm-lock\.yaml$/, ecosystem: "npm", read: readPnpm },
  { file: /(^|\/)yarn\.lock$/, ecosystem: "npm", read: readYarn },
  { file: /(^|\/)(poetry|uv|pdm)\.lock$/, ecosystem: "PyPI", read: readPythonLock },
  { file: /(^|\/)Pipfile\.lock$/, ecosystem: "PyPI", read: readPipfile },
  { file: /(^|\/)([\w.-]*requirements[\w.-]*|requirements\/[^/]+)\.txt$/, ecosystem: "PyPI", read: readRequirements },
  { file: /(^|\/)Cargo\.lock$/, ecosystem: "crates.io", read: readCargo },
  { file: /(^|\/)go\.mod$/, ecosystem: "Go", read: readGoMod },
  { file: /(^|\/)(Gemfile\.lock|gems\.locked)$/, ecosystem: "RubyGems", read: readGemfile },
  { file: /(^|\/)composer\.lock$/, ecosystem: "Packagist", read: readComposer },
];

/** PyPI treats case, dashes, dots and underscores alike. */
export function pythonName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

const optionalText = z.string().optional();
const recordOf = <T extends z.ZodType>(value: T) => z.record(z.string(), value);

/** `name@rest`, where the name may have a scope. */
function splitAtSign(specifier: string): [name: string, rest: string] {
  const at = specifier.indexOf("@", 1);
  return at < 0 ? [specifier, ""] : [specifier.slice(0, at), specifier.slice(at + 1)];
}

/** A registry's tarballs are `.tgz`, at paths that differ from one product to the next. */
const notFromRegistry =
  /^(git|file:|https?:\/\/((codeload\.)?github\.com|bitbucket\.org|pkg\.pr\.new)\/)|\.tar(\.gz)?([?#]|$)/;

function readNpm(text: string): Pin[] {
  const lock = z
    .object({ lockfileVersion: z.number(), packages: z.unknown().optional() })
    .loose()
    .parse(JSON.parse(text));
  if (!lock.packages) return readNpmTree(lock.dependencies);
  const entry = z.object({
    name: optionalText,
    version: optionalText,
    resolved: optionalText,
    link: z.boolean().optional(),
  });
  return Object.entries(recordOf(entry).parse(lock.packages))
    .filter(([path, { link }]) => path.includes("node_modules/") && !link)
    .map(([path, { name, version, resolved }]) => ({
      name: name ?? path.replace(/^.*node_modules\//, ""),
      version: notFromRegistry.test(resolved ?? "") ? undefined : version,
    }));
}

/** Version 1 of the format nests, and writes an alias as the version `npm:name@1.0.0`. */
function readNpmTree(dependencies: unknown = {}): Pin[] {
  const entries = recordOf(z.object({ version: z.string(), dependencies: z.unknown().optional() })).parse(dependencies);
  return Object.entries(entries).flatMap(([key, entry]) => {
    const [name, version] = entry.version.startsWith("npm:")
      ? splitAtSign(entry.version.slice(4))
      : [key, entry.version];
    return [{ name, version }, ...readNpmTree(entry.dependencies)];
  });
}

/** Keys are `/name/1.0.0_peer` in version 5, `/name@1.0.0(peer)` in 6 and `name@1.0.0` in 9. */
function readPnpm(text: string): Pin[] {
  if (!/^lockfileVersion:/m.test(text)) throw new Error("Not a pnpm lock file");
  // Read by line, because the YAML parser takes seconds on a large one.
  const sections = text.split(/^(?=\S)/m).filter((section) => section.startsWith("packages:"));
  const keys = sections.flatMap((section) => [...section.matchAll(/^ {2}['"]?\/?([^\s'"]+?)['"]?:(?: \{\})?$/gm)]);
  return keys.map(([, key = ""]) => {
    const [, name = key, version] = /^((?:@[^/]+\/)?[^/@]+)[/@](\d[^_(]*)/.exec(key) ?? [];
    return { name, version };
  });
}

/** Both the classic format and the YAML of Yarn 2 and later. */
function readYarn(text: string): Pin[] {
  return text.split(/^(?=\S)/m).flatMap((block) => {
    const version = /^ {2}version:? "?([^"\n]+)/m.exec(block)?.[1];
    const [alias, range] = splitAtSign(/^"?([^",\n]+)/.exec(block)?.[1]?.replace(/:$/, "") ?? "");
    if (!version || alias === "__metadata" || /^(workspace|link|portal|patch|file):/.test(range)) return [];
    if (!range.startsWith("npm:")) return { name: alias, version: /[:/]/.test(range) ? undefined : version };
    const [target, targetRange] = splitAtSign(range.slice(4));
    return { name: targetRange ? target : alias, version };
  });
}

async function tomlPackages<T>(text: string, source: z.ZodType<T>) {
  const { parse } = await import("smol-toml");
  const entry = z.object({ name: z.string(), version: optionalText, source: source.optional() }).loose();
  return z.object({ package: z.array(entry).default([]) }).parse(parse(text)).package;
}

/** Poetry says `type = "git"` in a `source` table, uv says `git = "…"` there, and PDM says it of the package itself. */
async function readPythonLock(text: string): Promise<Pin[]> {
  return (await tomlPackages(text, recordOf(z.unknown()))).flatMap(({ name, version, source = {}, ...rest }) => {
    const ownKind = ["git", "hg", "svn", "bzr", "url", "path"].find((key) => key in rest);
    const kind = String(source.type ?? Object.keys(source)[0] ?? ownKind ?? "registry");
    if (["editable", "virtual", "directory"].includes(kind)) return [];
    return { name: pythonName(name), version: kind === "registry" || kind === "legacy" ? version : undefined };
  });
}

function readPipfile(text: string): Pin[] {
  const { _meta, ...categories } = recordOf(z.unknown()).parse(JSON.parse(text));
  return Object.values(recordOf(recordOf(z.object({ version: optionalText }))).parse(categories))
    .flatMap((entries) => Object.entries(entries))
    .map(([name, { version }]) => ({ name: pythonName(name), version: version?.replace(/^=+/, "") }));
}

function readRequirements(text: string): Pin[] {
  const requirements = text.matchAll(/^[ \t]*([A-Za-z0-9][\w.-]*) *(?:\[[^\]\n]*\] *)?(?:===? *([^\s;,#\\]+))?/gm);
  const editable = text.matchAll(/^[ \t]*(?:-e|--editable)[ =]+(\w+\+\S+)/gm);
  return [...requirements, ...editable].map(([, name = "", version]) => ({ name: pythonName(name), version }));
}

async function readCargo(text: string): Promise<Pin[]> {
  return (await tomlPackages(text, z.string())).flatMap(({ name, version, source }) =>
    source ? { name, version: source.includes("crates.io") ? version : undefined } : [],
  );
}

/** OSV's Go versions have no `v`. */
function readGoMod(text: string): Pin[] {
  const directives: Record<string, string[][]> = { require: [], replace: [] };
  let block: string | undefined;
  for (const line of text.split("\n")) {
    const words = line.replace(/\/\/.*/, "").match(/[()]|[^\s()"]+/g) ?? [];
    if (words[1] === "(") block = words[2] === ")" ? undefined : words[0];
    else if (words[0] === ")") block = undefined;
    else if (words.length > 0) {
      const [verb = "", ...rest] = block ? [block, ...words] : words;
      if (verb === "require" || verb === "replace") directives[verb]?.push(rest);
    }
  }
  const replacements = new Map(
    directives.replace?.map((words) => [
      words.slice(0, words.indexOf("=>")).join(" "),
      words.slice(words.indexOf("=>") + 1),
    ]),
  );
  return (directives.require ?? []).flatMap((words) => {
    const [name, version] = replacements.get(words.join(" ")) ?? replacements.get(words[0] ?? "") ?? words;
    return name && version ? { name, version: version.replace(/^v/, "") } : [];
  });
}

/** A platform follows the version, as in `nokogiri (1.13.0-x86_64-linux)`. */
function readGemfile(text: string): Pin[] {
  const sections = text.split(/^(?=\S)/m).filter((section) => /^(GEM|GIT)\n/.test(section));
  return sections.flatMap((section) =>
    Array.from(section.matchAll(/^ {4}(\S+) \(([^)-]+)/gm), ([, name = "", version]) => ({
      name,
      version: section.startsWith("GEM") ? version : undefined,
    })),
  );
}

function readComposer(text: string): Pin[] {
  const group = z.array(z.object({ name: z.string(), version: z.string() }));
  const lock = z.object({ packages: group, "packages-dev": group.nullish() }).parse(JSON.parse(text));
  return [...lock.packages, ...(lock["packages-dev"] ?? [])].map(({ name, version }) => ({
    name,
    version: version.endsWith("-dev") ? undefined : version.replace(/^v/, ""),
  }));
}
