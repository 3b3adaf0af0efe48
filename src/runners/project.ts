import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Snapshot } from "../repo/types.js";
import { findProgram } from "../sandbox/files.js";
import { hostPath } from "../sandbox/toolchains.js";
import type { Workspace } from "../sandbox/types.js";

/** What runners may ask of a repository before anything runs. Paths are relative to it. */
export interface Project {
  /** Empty when there is no such file. */
  text(path: string): string;
  has(path: string): boolean;
  /** The folders that hold one of these files, without test data, sorted. */
  packages(manifests: string[]): string[];
  /** The nearest such folder above a file, or the root. */
  packageOf(file: string, manifests: string[]): string;
  /** The files that match, by package. */
  filesByPackage(pattern: RegExp, manifests: string[]): Map<string, string[]>;
  /** Whether this path is installed, such as `node_modules/jest`, in `dir` or above it. */
  installed(dir: string, path: string): boolean;
  /** The nearest of these paths that is installed there, relative to the repository. */
  nearestInstalled(dir: string, paths: string[]): string | undefined;
  hasProgram(name: string): boolean;
  activeVirtualenv?: string;
}

const projects = new WeakMap<Snapshot, Project>();
export const testData = /(^|\/)(node_modules|vendor|testdata|_*fixtures?_*)\//;

export function projectOf(snapshot: Snapshot): Project {
  const known = projects.get(snapshot);
  if (known) return known;
  const paths = snapshot.files.map(({ path }) => path);
  const present = new Set(paths);
  const own = paths.filter((path) => !testData.test(path));
  const groups = new Map<string, Map<string, string[]>>();
  const { root = snapshot.repository.root, programs } = snapshot.installed ?? {};
  const project: Project = {
    has: (path) => present.has(posix.normalize(path)),
    text: (path) => (project.has(path) ? readFileSync(join(snapshot.dir, path), "utf8") : ""),
    packages: (manifests) =>
      [...new Set(own.filter((path) => manifests.includes(posix.basename(path))).map(posix.dirname))].sort(),
    packageOf: (file, manifests) =>
      upFrom(posix.dirname(file)).find((dir) => manifests.some((name) => project.has(`${dir}/${name}`))) ?? ".",
    filesByPackage(pattern, manifests) {
      const key = `${pattern} ${manifests}`;
      const group = groups.get(key) ?? new Map<string, string[]>();
      if (groups.has(key)) return group;
      for (const file of own.filter((path) => pattern.test(path))) {
        const dir = project.packageOf(file, manifests);
        if (!group.get(dir)?.push(file)) group.set(dir, [file]);
      }
      groups.set(key, group);
      return group;
    },
    installed: (dir, path) => project.nearestInstalled(dir, [path]) !== undefined,
    nearestInstalled: (dir, paths) =>
      upFrom(dir)
        .flatMap((folder) => paths.map((path) => posix.join(folder, path)))
        .find((path) => existsSync(join(root, path))),
    hasProgram: (name) => programs?.includes(name) ?? findProgram(name, hostPath()) !== undefined,
    activeVirtualenv: snapshot.installed ? undefined : process.env.VIRTUAL_ENV,
  };
  projects.set(snapshot, project);
  return project;
}

/** `dir` and each folder above it, ending with the root. */
export function upFrom(dir: string): string[] {
  return dir === posix.dirname(dir) ? ["."] : [dir, ...upFrom(posix.dirname(dir))];
}

/** The folders from `dir` up that hold one of these files in the workspace, nearest first. */
export async function foldersWith(workspace: Workspace, dir: string, names: string[]): Promise<string[]> {
  const found: string[] = [];
  for (const folder of upFrom(dir)) {
    const files = await Promise.all(names.map((name) => workspace.read(posix.join(folder, name))));
    if (files.some(Boolean)) found.push(folder);
  }
  return found;
}

export async function textOf(workspace: Workspace, path: string): Promise<string> {
  return (await workspace.read(path))?.toString() ?? "";
}

/** Undefined for anything but a JSON object. Reports and manifests come from foreign code. */
export function parseObject<T extends object>(text: string): Partial<T> | undefined {
  try {
    const value = JSON.parse(text.replace(/^\uFEFF/, ""));
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
