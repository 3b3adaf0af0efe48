import { join } from "node:path";
import type { Lab } from "../audit/lab.js";
import type { Patched } from "../audit/proof/admission.js";
import { bounds } from "../contract/bounds.js";
import { UsageError } from "../contract/errors.js";
import { hashContent, hashOf } from "../contract/hash.js";
import type { Session } from "../jobs/session.js";
import { readStored, writeStored } from "../repo/stored.js";
import { forTerminal } from "../report/text.js";
import type { Execution, Workspace } from "../sandbox/types.js";
import { browsers } from "./browsers.js";
import { invocationOf, type ProfileCommand, type Values } from "./command.js";
import { isNative, readMatrix } from "./matrix/read.js";
import { type Cell, type CellId, idOf, keyOf, type Matrix } from "./matrix/types.js";
import type { Profile } from "./profile.js";
import { Album, type Shots } from "./shots.js";

export interface Results {
  matrix: Matrix;
  shots: Shots;
}

export type MatrixRun = ({ kind: "read"; code: number } & Results) | { kind: "no-result"; reason: string };

export type CellRun =
  | { kind: "green"; cell: Cell }
  | { kind: "ran"; cell: Cell; shots: Shots; reason: string }
  | { kind: "no-result"; reason: string };

/** Runs the profile's commands, each in a clean sandboxed copy. Within a run, a replay repeats none of them. */
export class Runner {
  readonly album: Album;

  constructor(
    private readonly session: Session,
    private readonly profile: Profile,
    private readonly stage: { lab: Lab; snapshot: { id: string } },
  ) {
    this.album = new Album(join(session.folders.cache, "run", "images"), profile);
  }

  full(patch: Patched = new Map()): Promise<MatrixRun> {
    const { commands, concurrency } = this.profile;
    return this.#matrix(commands.full, { concurrency: String(concurrency) }, patch, 1);
  }

  /** Green takes exit 0, and a result in which this cell passed at least one test. */
  async cell(id: CellId, attempt: number, patch: Patched = new Map()): Promise<CellRun> {
    const run = await this.#matrix(this.profile.commands.cell, { ...idOf(id), concurrency: "1" }, patch, attempt);
    if (run.kind === "no-result") return run;
    const cell = run.matrix.cells.find((each) => keyOf(each) === keyOf(id));
    if (!cell) return { kind: "no-result", reason: "the command's result does not hold this cell" };
    const ran = { kind: "ran", cell, shots: run.shots } as const;
    if (cell.status !== "pass") return { ...ran, reason: `its status is ${cell.status}` };
    if (!cell.tests.some(({ status }) => status === "pass")) return { ...ran, reason: "no test ran" };
    return run.code === 0 ? { kind: "green", cell } : { ...ran, reason: `the command exited with ${run.code}` };
  }

  /** Reads a result that was made elsewhere, through the adapter if it needs one. */
  async read(bytes: Buffer, source: string): Promise<Matrix> {
    return this.stage.lab.use((workspace) => this.#convert(workspace, bytes, source));
  }

  /** What the profile's command prints, if it has one. */
  async fingerprint(): Promise<string | undefined> {
    const command = this.profile.commands.fingerprint;
    if (!command) return undefined;
    const print = (workspace: Workspace) => this.#outputOf(workspace, "commands.fingerprint", command, {});
    return (await this.stage.lab.use(print)).trim();
  }

  async #matrix(command: ProfileCommand, values: Values, patch: Patched, attempt: number): Promise<MatrixRun> {
    const { results, matrixAdapter, scenarioIs, goldens, failureImages, timeoutMinutes } = this.profile;
    const edits = [...patch].map(([file, content]) => [file, hashContent(content)]);
    const reading = [results, matrixAdapter, scenarioIs, goldens, failureImages];
    const key = hashOf(this.stage.snapshot.id, command, values, edits, attempt, reading);
    const memo = join(this.session.folders.cache, "run", "matrices", `${key}.json`);
    const stored = readStored<{ run: MatrixRun; timeoutMinutes?: number }>(memo, 1);
    if (stored && (stored.run.kind === "read" || stored.timeoutMinutes === timeoutMinutes)) return stored.run;
    const run = await this.stage.lab.use(async (workspace) => {
      for (const [file, content] of patch) await workspace.write(file, content);
      return this.#execute(workspace, command, values);
    });
    // A first run that gave nothing stops the workflow, and is tried again once the user has mended the cause.
    if (run.kind === "read" || values.host || patch.size > 0) writeStored(memo, 1, { run, timeoutMinutes });
    return run;
  }

  async #execute(workspace: Workspace, command: ProfileCommand, values: Values): Promise<MatrixRun> {
    const { results } = this.profile;
    // A result that was committed must not pass for this run's.
    await workspace.write(results, "");
    const execution = await this.#run(workspace, command, { ...values, results: join(workspace.root, results) });
    const bytes = await workspace.read(results);
    if (execution.kind !== "exited") return { kind: "no-result", reason: `the command ${endingOf(execution)}` };
    if (!bytes?.length)
      return { kind: "no-result", reason: `the command wrote no ${results}, and ${endingOf(execution)}` };
    try {
      const matrix = await this.#convert(workspace, bytes, results);
      // Attachments are absolute, or else relative to the repository or to the report.
      const read = async (path: string) =>
        (await workspace.read(path)) ?? (await workspace.read(join(results, "..", path)));
      return { kind: "read", code: execution.code, matrix, shots: await this.album.collect(matrix.cells, read) };
    } catch (error) {
      if (error instanceof UsageError) return { kind: "no-result", reason: error.problem };
      throw error;
    }
  }

  async #convert(workspace: Workspace, bytes: Buffer, source: string): Promise<Matrix> {
    const { matrixAdapter, scenarioIs } = this.profile;
    if (!matrixAdapter || isNative(bytes)) return readMatrix(bytes, source, scenarioIs);
    const results = join(workspace.scratch, "results");
    await workspace.write(results, bytes);
    const printed = await this.#outputOf(workspace, "matrixAdapter", matrixAdapter, { results });
    return readMatrix(Buffer.from(printed), "What matrixAdapter printed", scenarioIs);
  }

  async #outputOf(workspace: Workspace, key: string, command: ProfileCommand, values: Values): Promise<string> {
    const execution = await this.#run(workspace, command, values);
    if (execution.kind === "exited" && execution.code === 0) return execution.stdout;
    throw new UsageError(`The profile's ${key} ${endingOf(execution)}`, "It runs sandboxed, and must exit 0.");
  }

  async #run(workspace: Workspace, command: ProfileCommand, values: Values): Promise<Execution> {
    const invocation = invocationOf(command, values);
    const silent = { stdout: "", stderr: "", truncated: false };
    if (!invocation) return { kind: "killed", reason: "was not run, since an id cannot be its argument", ...silent };
    const { env, readable } = browsers();
    return workspace.run({
      argv: invocation.argv,
      env: { ...env, ...invocation.env },
      readable,
      limits: command === this.profile.matrixAdapter ? { outputBytes: bounds.dataBytes } : undefined,
      timeoutMs: Math.ceil(this.profile.timeoutMinutes * 60_000),
      signal: this.session.signal,
    });
  }
}

function endingOf(execution: Execution): string {
  const said = forTerminal(`${execution.stdout}\n${execution.stderr}`).trim().slice(-1500);
  const ending = (): string => {
    if (execution.kind === "exited") return `exited with ${execution.code}`;
    if (execution.kind === "missing") return `needs ${execution.program}, which is not installed`;
    return execution.kind === "killed" ? execution.reason : "passed the profile's timeoutMinutes";
  };
  return said ? `${ending()}:\n${said}` : `${ending()}.`;
}
