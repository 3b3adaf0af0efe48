/** Where code that the repository or a model chose is run. */
export interface Sandbox {
  /** `unsandboxed` keeps the throwaway copy, the clean environment and the limits, and nothing else. */
  kind: "bubblewrap" | "seatbelt" | "container" | "unsandboxed";
  /** For the report. */
  description: string;
  /** Makes a throwaway copy of `source.dir`. */
  open(source: WorkspaceSource): Promise<Workspace>;
}

export interface WorkspaceSource {
  /** The content to copy: a snapshot or a worktree. It is never written. */
  dir: string;
  /** The user's repository, whose installed dependencies are shared read-only. It is never written. */
  origin: string;
  /** Set when `origin` is a folder that installers fill. None of the user's packages is then shown. */
  prepared?: Prepared;
}

export interface Prepared {
  /** Go's, Cargo's and Maven's downloads. A container has its volume in this folder's place. */
  stores: string;
  /** Package managers, and their settings. Commands see it at this path. */
  tools: string;
  /** The copy is made at `origin` and left there, both folders are writable, and commands have the network. */
  installing?: boolean;
}

/** A throwaway copy. One command runs in it at a time. Paths are relative to its root. */
export interface Workspace {
  /** The root as commands see it, and so as it appears in their output. */
  root: string;
  /** A writable folder outside the copy, as commands see it, for reports and coverage. `reset` empties it. */
  scratch: string;
  run(command: Command): Promise<Execution>;
  /** Where a command would find this program (the package's own tools first), or undefined. */
  which(program: string, cwd?: string): Promise<string | undefined>;
  /** Also takes a path under `scratch`. Never follows a link out of the workspace. */
  read(path: string): Promise<Buffer | undefined>;
  /** Also takes a path under `scratch`. Never follows a link out of the workspace. */
  write(path: string, content: string | Uint8Array): Promise<void>;
  /** Undoes every change since `open`, at a cost far below that of a new copy. */
  reset(): Promise<void>;
  dispose(): Promise<void>;
}

export interface Command {
  argv: string[];
  cwd?: string;
  /** Added to a clean environment. */
  env?: Record<string, string>;
  timeoutMs: number;
  /** Files that the command cannot change. */
  frozen?: string[];
  /** Folders of this machine that it may also read, at their own paths. Never chosen by a repository or a model. */
  readable?: string[];
  limits?: Partial<ResourceLimits>;
  /** Aborting kills the command with all its children, and rejects. */
  signal?: AbortSignal;
}

export interface ResourceLimits {
  /** Resident memory, summed over all the command's processes. */
  memoryBytes: number;
  processes: number;
  /** For each of stdout and stderr. */
  outputBytes: number;
  /** The size of any one file that it writes. */
  fileBytes: number;
}

/** A command that a signal ended has exited with 128 plus its number. Output past the limit is cut from the middle. */
export type Execution = { stdout: string; stderr: string; truncated: boolean } & (
  | { kind: "exited"; code: number }
  | { kind: "timed-out"; limitMs: number }
  | { kind: "killed"; reason: string }
  | { kind: "missing"; program: string }
);

export type SandboxSearch =
  { kind: "found"; sandbox: Sandbox } | { kind: "unavailable"; reason: string; remedy: string };
