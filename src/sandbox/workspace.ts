import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, statfsSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, relative, resolve } from "node:path";
import { megabyte } from "../contract/bounds.js";
import { codeOf, UsageError } from "../contract/errors.js";
import type { Confinement, Mount } from "./confinement.js";
import { emptyFolder, forget, restore } from "./copy.js";
import { noOutput } from "./execute.js";
import { firstLink, isExecutable, isInside, namesIn, realPath, remove } from "./files.js";
import { type Layout, layOut } from "./layout.js";
import { claimFolder } from "./storage.js";
import type { Command, Execution, Sandbox, Workspace } from "./types.js";

export function sandboxOf(confinement: Confinement): Sandbox {
  return {
    kind: confinement.kind,
    description: confinement.description,
    async open({ dir, origin, prepared }) {
      const base = claimFolder();
      try {
        const source = { dir: realpathSync(dir), origin: realPath(origin) ?? resolve(origin), prepared };
        const workspace = new Copy(confinement, layOut(confinement, source, base), base);
        await workspace.reset();
        return workspace;
      } catch (error) {
        remove(base);
        throw error;
      }
    },
  };
}

const largestRead = 256 * 2 ** 20;

/** A command may leave links to anywhere in the copy, so nothing here follows one that it has not checked. */
class Copy implements Workspace {
  readonly root: string;
  readonly scratch: string;

  constructor(
    private readonly confinement: Confinement,
    private readonly layout: Layout,
    private readonly base: string,
  ) {
    this.root = layout.copy.to;
    this.scratch = layout.scratch.to;
  }

  async run(command: Command): Promise<Execution> {
    command.signal?.throwIfAborted();
    const { argv, cwd = ".", frozen = [], readable = [] } = command;
    const clean = this.layout.environment(cwd);
    const env: typeof clean = { ...clean, ...command.env };
    if (clean.PYTHONPATH && command.env?.PYTHONPATH) env.PYTHONPATH += delimiter + clean.PYTHONPATH;
    const program = argv[0] ?? "";
    if (!this.confinement.image && !this.find(program, cwd, env.PATH)) return { kind: "missing", program, ...noOutput };
    const start = this.locate(cwd);
    if (!start || !existsSync(start.path))
      return { kind: "killed", reason: `has no folder ${cwd} to start in`, ...noOutput };

    const before = new Map(await Promise.all(frozen.map(async (path) => [path, await this.read(path)] as const)));
    const mounts = [
      ...this.layout.mounts,
      ...readable
        .filter((path) => !isInside(path, this.root))
        .map((path): Mount => ({ from: path, to: path, access: "read" })),
      ...frozen.flatMap((path): Mount[] => {
        const from = before.get(path) && realPath(this.locate(path)?.path ?? "");
        return from ? [{ from, to: resolve(this.root, path), access: "read" }] : [];
      }),
    ];
    // The sandbox makes its mount points before it drops its rights, and would follow a link while doing so.
    const diverted = mounts.some(
      ({ to }) => isInside(to, this.root) && firstLink(this.layout.copy.from, this.hostOf(to)),
    );
    if (diverted) return { kind: "killed", reason: "would reach a shared or frozen path through a link", ...noOutput };

    const { masks, network } = this.layout;
    const launch = { argv, cwd: resolve(this.root, cwd), mounts, masks, network };
    const execution = await this.confinement.run(launch, { ...command, cwd: start.path, env });
    requireFreeSpace(this.base);
    for (const [path, content] of before) {
      if (!content || (await this.read(path))?.equals(content)) continue;
      await this.write(path, content);
      const { stdout, stderr, truncated } = execution;
      return { kind: "killed", reason: `changed ${path}, which is frozen`, stdout, stderr, truncated };
    }
    return execution;
  }

  async which(program: string, cwd = "."): Promise<string | undefined> {
    return this.find(program, cwd, this.layout.environment(cwd).PATH);
  }

  async read(path: string): Promise<Buffer | undefined> {
    const real = this.locate(path) && realPath(this.hostOf(resolve(this.root, path), this.layout.borrowed));
    const { copy, scratch, mounts } = this.layout;
    const modules = mounts.filter(({ from }) => from.endsWith("/node_modules"));
    if (!real || ![copy, scratch, ...this.layout.borrowed, ...modules].some(({ from }) => isInside(real, from)))
      return undefined;
    const stats = lstatSync(real);
    if (!stats.isFile() || stats.size > largestRead) return undefined;
    try {
      return readFileSync(real);
    } catch (error) {
      // A command can take away our right to read a file, unless we are root.
      if (codeOf(error) === "EACCES") return undefined;
      throw error;
    }
  }

  async write(path: string, content: string | Uint8Array): Promise<void> {
    const place = this.locate(path);
    const isBorrowed = this.layout.borrowed.some(({ to }) => isInside(resolve(this.root, path), to));
    if (!place || isBorrowed || place.path === place.within) throw new Error(`${path} is not in the workspace.`);
    const link = firstLink(place.within, place.path);
    if (link) remove(link);
    mkdirSync(dirname(place.path), { recursive: true });
    const old = lstatSync(place.path, { throwIfNoEntry: false });
    if (old) remove(place.path);
    writeFileSync(place.path, content, { mode: old?.isFile() ? old.mode | 0o600 : undefined });
    forget(this.layout.content, relative(this.layout.copy.from, place.path));
  }

  async reset(): Promise<void> {
    restore(this.layout.copy.from, this.layout.content);
    for (const folder of this.layout.temporary) restore(folder, emptyFolder());
  }

  async dispose(): Promise<void> {
    remove(this.base);
  }

  private find(program: string, cwd: string, searchPath: string): string | undefined {
    const candidates = program.includes("/")
      ? [resolve(this.root, cwd, program)]
      : searchPath.split(delimiter).map((folder) => join(folder, program));
    const tools = this.layout.mounts.filter(({ from, to }) => from === to);
    const hostOf = (path: string) => this.hostOf(path, [...this.layout.borrowed, ...tools]);
    const { image } = this.confinement;
    if (!image) return candidates.find((path) => isExecutable(hostOf(path)));
    // A link, such as a virtualenv's python3, may lead to a file that only the image has.
    const shared = candidates.filter((path) => this.layout.mounts.some(({ to }) => isInside(path, to)));
    const own = shared.find((path) => namesIn(dirname(hostOf(path))).includes(basename(path)));
    return own ?? (image.programs.includes(program) ? program : undefined);
  }

  /** Where a path of the copy or of scratch is on this machine. Undefined for any other path. */
  private locate(path: string): { path: string; within: string } | undefined {
    const seen = resolve(this.root, path);
    const mount = [this.layout.scratch, this.layout.copy].find(({ to }) => isInside(seen, to));
    return mount && { path: this.hostOf(seen), within: mount.from };
  }

  private hostOf(seen: string, first: Pick<Mount, "from" | "to">[] = []): string {
    const mount = [...first, this.layout.scratch, this.layout.copy].find(({ to }) => isInside(seen, to));
    return mount ? join(mount.from, relative(mount.to, seen)) : seen;
  }
}

/** How a command ended on a full disk says nothing about the code, and must not be kept as a verdict on it. */
function requireFreeSpace(dir: string): void {
  const { blocks, bsize, bfree, bavail } = statfsSync(dir);
  const free = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  // Some network and user-space file systems report no size at all.
  if (blocks === 0 || free >= megabyte) return;
  throw new UsageError(
    `The disk that holds ${dirname(dir)} is full (ENOSPC).`,
    "Free some space, then run the same command again.",
  );
}
