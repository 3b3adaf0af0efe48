import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { findProgram, isExecutable, isInside, namesIn, realPath, textAt } from "./files.js";

/** The compilers, interpreters and package stores of this machine, which commands may read. */
export interface Toolchains {
  folders: string[];
  /** Files in those folders that may hold credentials. */
  secrets: string[];
  /** How tools find them without a home directory. */
  env: Record<string, string>;
  /** Cargo's downloads. Its home also holds credentials and must be writable, so a workspace makes its own. */
  cargoStores: string[];
}

export const noToolchains: Toolchains = { folders: [], secrets: [], env: {}, cargoStores: [] };

/** The user's PATH, without the folders that `npm run` and `npx` add for whichever project started redhanded. */
export function hostPath(): string[] {
  const folders = [...(process.env.PATH ?? "").split(delimiter), dirname(process.execPath)];
  const absolute = folders.filter(isAbsolute).map((folder) => resolve(folder));
  return [...new Set(absolute)].filter((folder) => !folder.endsWith("/node_modules/.bin"));
}

/** Without `withPackages`, the user's downloads and own scripts stay hidden: they may be private. */
export function findToolchains(virtualenvs: string[], withPackages = true): Toolchains {
  const home = homedir();
  const at = (variable: string, fallback: string) => process.env[variable] || join(home, fallback);
  const goPath = at("GOPATH", "go").split(delimiter)[0] ?? "";
  const stores = existing({
    PYENV_ROOT: at("PYENV_ROOT", ".pyenv"),
    RBENV_ROOT: at("RBENV_ROOT", ".rbenv"),
    ASDF_DATA_DIR: at("ASDF_DATA_DIR", ".asdf"),
    MISE_DATA_DIR: at("MISE_DATA_DIR", ".local/share/mise"),
    VOLTA_HOME: at("VOLTA_HOME", ".volta"),
    RUSTUP_HOME: at("RUSTUP_HOME", ".rustup"),
    GOROOT: process.env.GOROOT,
    JAVA_HOME: process.env.JAVA_HOME,
    DOTNET_ROOT: process.env.DOTNET_ROOT,
    ...(withPackages && {
      NUGET_PACKAGES: at("NUGET_PACKAGES", ".nuget/packages"),
      GOMODCACHE: process.env.GOMODCACHE || join(goPath, "pkg/mod"),
      GEM_HOME: process.env.GEM_HOME,
    }),
  });
  const isShared = (path: string) => withPackages && existsSync(path);
  const [mavenStore] = [join(home, ".m2/repository")].filter(isShared);
  const cargoStores = ["registry", "git"].map((name) => join(at("CARGO_HOME", ".cargo"), name)).filter(isShared);
  const userSites = namesIn(join(home, ".local/lib"))
    .filter((name) => name.startsWith("python"))
    .map((name) => join(home, ".local/lib", name))
    .filter(isShared);

  const candidates = [
    ...Object.values(stores),
    ...[...(mavenStore ? [mavenStore] : []), ...cargoStores, ...userSites],
    ...hostPath()
      .filter((bin) => withPackages || !isInside(bin, home) || buildTools.some((name) => findProgram(name, [bin])))
      .flatMap(installationsBehind),
    ...virtualenvs.flatMap(interpreterOf),
  ];
  // Compared by real path: the home, or a folder on PATH, may be reached through a link.
  const personal = [home, join(home, ".local")].map((path) => realPath(path) ?? path);
  const folders = [...new Set(candidates)].flatMap((path) => {
    const real = realPath(path);
    const isPersonal = (shown: string) => [home, ...personal].some((own) => isInside(own, shown));
    return real && !isPersonal(real) && !isPersonal(resolve(path)) ? [resolve(path), real] : [];
  });
  return {
    folders: outermost([...new Set(folders)].filter((path) => !system.test(path))),
    secrets: ["/usr", "/usr/local", ...folders].flatMap(secretsIn),
    cargoStores,
    env: {
      ...stores,
      ...Object.fromEntries(versionChoices.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []))),
      ...(userSites.length > 0 && { PYTHONUSERBASE: join(home, ".local") }),
      ...(mavenStore && { MAVEN_OPTS: `-Dmaven.repo.local=${mavenStore}` }),
    },
  };
}

/** Every sandbox shows these anyway. */
const system = /^\/(usr|s?bin|lib\d*|etc|nix\/store)(\/|$)/;
const buildTools = ["node", "npm", "python3", "go", "cargo", "java", "mvn", "cc", "make", "git"];
export const versionChoices = ["PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN"];
const secretFiles = ["etc/npmrc", ".npmrc", ".condarc", "pip.conf", "conf/settings.xml", "libexec/conf/settings.xml"];
/** Any one of these beside a `bin` shows that the whole folder is an installation, and not someone's project. */
const installationMarks = [
  "conda-meta",
  "pyvenv.cfg",
  "lib/node_modules",
  "pkg/tool",
  "lib/jrt-fs.jar",
  "boot",
  "lib/ruby",
  "lib/rustlib",
  "Cellar",
];

function existing(paths: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(paths).flatMap(([name, path]) => (path && existsSync(path) ? [[name, path]] : [])),
  );
}

/** A folder on PATH, with what its programs need: their installation, and those of the programs it links to. */
function installationsBehind(bin: string): string[] {
  const linked = namesIn(bin)
    .map((name) => join(bin, name))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    .flatMap((link) => [resolve(realPath(bin) ?? bin, readlinkSync(link)), realPath(link) ?? link])
    .filter((program) => !system.test(program) && isExecutable(program))
    .flatMap((program) => {
      const installation = program.match(/^.*?\/node_modules(?=\/)/) ?? installationOf(dirname(program));
      return installation.length > 0 ? installation : [program];
    });
  return [bin, ...installationOf(bin), ...linked];
}

function installationOf(bin: string): string[] {
  const prefix = dirname(bin);
  if (basename(bin) !== "bin" || prefix === "/") return [];
  const isInstallation =
    installationMarks.some((mark) => existsSync(join(prefix, mark))) ||
    namesIn(join(prefix, "lib")).some((name) => existsSync(join(prefix, "lib", name, "os.py")));
  if (!isInstallation) return [];
  // Homebrew keeps databases and their settings beside its programs.
  if (existsSync(join(prefix, "Cellar"))) return ["Cellar", "opt", "lib", "share"].map((name) => join(prefix, name));
  return [prefix, ...interpreterOf(prefix)];
}

/** The Python that a virtualenv was made from. */
function interpreterOf(virtualenv: string): string[] {
  const bin = /^home *= *(\/.+)/m.exec(textAt(join(virtualenv, "pyvenv.cfg")))?.[1]?.trim();
  return bin && !existsSync(join(dirname(bin), "pyvenv.cfg")) ? installationOf(bin) : [];
}

function secretsIn(folder: string): string[] {
  return secretFiles.map((file) => join(folder, file)).filter((path) => realPath(path) === path);
}

function outermost(paths: string[]): string[] {
  return paths.filter((path) => !paths.some((other) => other !== path && isInside(path, other)));
}
