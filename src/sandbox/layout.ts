import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { type Confinement, type Launch, type Mount, storesPath } from "./confinement.js";
import { type Entry, emptyFolder, type Folder, listFolder } from "./copy.js";
import {
  builtIn,
  type Dependency,
  dependenciesIn,
  editablePaths,
  linkedStores,
  mirrorModules,
  sharedModules,
} from "./dependencies.js";
import { isInside } from "./files.js";
import { goBuildCache } from "./storage.js";
import { findToolchains, hostPath, noToolchains } from "./toolchains.js";
import type { Prepared, WorkspaceSource } from "./types.js";

/** What one workspace holds, and where commands see it. */
export interface Layout extends Pick<Launch, "mounts" | "masks" | "network"> {
  /** The copy, and what it should hold. */
  copy: Mount;
  content: Folder;
  scratch: Mount;
  /** Folders of this machine that a reset empties. */
  temporary: string[];
  /** What the copy borrows, each at its place in the copy. */
  borrowed: Pick<Mount, "from" | "to">[];
  /** The clean environment of a command that starts in this folder of the copy. */
  environment(cwd: string): Record<string, string> & { PATH: string };
}

/**
 * Where it can, the sandbox shows the copy at the origin's own path. Every absolute path that an installer wrote
 * down, in a link, an editable install or a script's first line, then leads into the copy.
 */
export function layOut(confinement: Confinement, source: WorkspaceSource, base: string): Layout {
  const { origin, prepared } = source;
  const { image } = confinement;
  const installing = prepared?.installing;
  const [scratch, home, tmp, cache] = [own("scratch"), own("home"), own("tmp"), own("cache")];
  const place = installing ? origin : join(base, "copy");
  const copy: Mount = { from: place, to: confinement.remaps ? origin : place, access: "write" };
  const shares = prepared && sharesOf(prepared, confinement);
  const mounts = [copy, scratch, home, tmp, cache, ...(shares?.mounts ?? [])];

  function own(name: string, from = join(base, name)): Mount {
    mkdirSync(from, { recursive: true });
    return { from, to: confinement.remaps ? `/redhanded/${name}` : from, access: "write" };
  }

  const dependencies: Dependency[] = [];
  let hasGoModule = false;
  const content = listFolder(source.dir, (folder, names) => {
    hasGoModule ||= [...names].includes("go.mod");
    if (installing) return new Map();
    const found = dependenciesIn(source, folder, names);
    dependencies.push(...found);
    const borrowed = found.map((dependency): [string, Entry] => [basename(dependency.path), borrow(dependency)]);
    return new Map([...borrowed, ...(prepared ? builtIn(source, folder, names) : [])]);
  });

  const goBuild = own("go-build", hasGoModule ? goBuildCache(origin) : undefined);
  mounts.push(goBuild);

  function borrow(dependency: Dependency): Entry {
    const { kind, from } = dependency;
    const to = join(copy.to, dependency.path);
    const standIn: Entry = confinement.remaps ? emptyFolder() : { kind: "link", to: from };
    const mirrored = kind === "node" && !confinement.overlays;
    const access = kind === "node" && confinement.overlays ? "overlay" : "read";
    mounts.push({ from, to: confinement.remaps ? join(to, mirrored ? sharedModules : "") : from, access });
    return mirrored ? mirrorModules(dependency, origin, copy.to, standIn) : standIn;
  }

  const ofKind = (kind: Dependency["kind"]) => dependencies.filter((dependency) => dependency.kind === kind);
  const active = prepared ? undefined : process.env.VIRTUAL_ENV;
  const virtualenvs = [...ofKind("python").map(({ from }) => from), ...(active ? [active] : [])];
  // What an install script wrote, in a link or a pyvenv.cfg, must not choose what is shown.
  const toolchains = image ? noToolchains : findToolchains(prepared ? [] : virtualenvs, !prepared);
  const stores = (prepared ? [] : ofKind("node")).flatMap((modules) => linkedStores(modules, origin));
  for (const path of new Set([...toolchains.folders, ...stores, ...(active ? [active] : [])])) {
    if (!wouldExposeOrigin(path)) mounts.push({ from: path, to: path, access: "read" });
  }

  /** A folder on PATH may hold the repository or be part of it. Only ignored tool folders inside it are shown. */
  function wouldExposeOrigin(path: string): boolean {
    if (isInside(origin, path) || !existsSync(path)) return true;
    if (!isInside(path, origin)) return false;
    const inCopy = relative(origin, path);
    return existsSync(join(source.dir, inCopy)) || dependencies.some((borrowed) => isInside(inCopy, borrowed.path));
  }

  const blank = { xml: join(base, "blank.xml"), text: join(base, "blank") };
  writeFileSync(blank.xml, "<settings/>\n");
  writeFileSync(blank.text, "");
  const shown = ["/usr", ...mounts.filter(({ from, to }) => from === to).map(({ to }) => to)];
  const masks = [...new Set(toolchains.secrets)]
    .filter((secret) => shown.some((folder) => isInside(secret, folder)))
    .map((to) => ({ from: to.endsWith(".xml") ? blank.xml : blank.text, to }));

  mkdirSync(join(cache.from, "cargo"));
  for (const store of (shares ?? toolchains).cargoStores)
    symlinkSync(store, join(cache.from, "cargo", basename(store)));
  const editable = confinement.remaps ? [] : virtualenvs.flatMap((virtualenv) => editablePaths(virtualenv, origin));

  function environment(cwd: string) {
    const nearestFirst = dependencies
      .filter(({ path }) => isInside(join(copy.to, cwd), join(copy.to, dirname(path))))
      .toSorted((a, b) => b.path.split("/").length - a.path.split("/").length);
    const bins = nearestFirst.map(({ kind, path }) => join(copy.to, path, kind === "node" ? ".bin" : "bin"));
    const virtualenv = nearestFirst.find(({ kind }) => kind === "python");
    return {
      ...quiet,
      ...(!installing && offline),
      ...(image ?? toolchains).env,
      PATH: [
        ...bins,
        ...(shares?.bins ?? []),
        ...(active ? [join(active, "bin")] : []),
        ...(image ? [image.env.PATH] : hostPath()),
      ].join(delimiter),
      HOME: home.to,
      TMPDIR: tmp.to,
      XDG_CACHE_HOME: cache.to,
      GOCACHE: goBuild.to,
      CARGO_HOME: join(cache.to, "cargo"),
      CARGO_TARGET_DIR: join(cache.to, "cargo-target"),
      ...shares?.env,
      ...(active && { VIRTUAL_ENV: active }),
      ...(virtualenv && { VIRTUAL_ENV: join(copy.to, virtualenv.path) }),
      ...(editable.length > 0 && { PYTHONPATH: editable.map((path) => join(copy.to, path)).join(delimiter) }),
    };
  }

  const borrowed = dependencies.map(({ from, path }) => ({ from, to: join(copy.to, path) }));
  const temporary = [scratch.from, home.from, tmp.from];
  return { copy, content, scratch, temporary, borrowed, mounts, masks, network: installing, environment };
}

/** The folders that installers fill besides the copy, and how tools find them. */
function sharesOf({ stores, tools, installing }: Prepared, { remaps }: Confinement) {
  const seen = remaps ? storesPath : stores;
  const access = installing ? "write" : "read";
  const mounts: Mount[] = [
    { from: stores, to: seen, access },
    { from: tools, to: tools, access },
  ];
  return {
    mounts,
    bins: [join(tools, "node_modules/.bin")],
    cargoStores: ["registry", "git", "config.toml"].map((name) => join(seen, "cargo", name)),
    env: {
      GOMODCACHE: join(seen, "go"),
      MAVEN_OPTS: `-Dmaven.repo.local=${join(seen, "maven")}`,
      ...(installing && { CARGO_HOME: join(seen, "cargo") }),
    },
  };
}

const quiet = {
  CI: "true",
  NO_COLOR: "1",
  TERM: "dumb",
  TZ: "UTC",
  LANG: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
  // Python trusts bytecode whose source has the same size and second, so it would miss a quick one-letter edit.
  PYTHONDONTWRITEBYTECODE: "1",
  GOFLAGS: "-buildvcs=false",
  RUSTUP_AUTO_INSTALL: "0",
  npm_config_update_notifier: "false",
};
const offline = { GOPROXY: "off", CARGO_NET_OFFLINE: "true", npm_config_offline: "true" };
