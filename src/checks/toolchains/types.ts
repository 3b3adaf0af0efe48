import type { Diagnostic } from "../../contract/result.js";
import type { Project } from "./project.js";
import type { Session } from "./session.js";

export interface Toolchain {
  /** What `doctor` looks for. Tools that a project installs for itself are not listed. */
  programs: { name: string; program: string; howToGet: string }[];
  /** Reads the snapshot and runs nothing. */
  detect(project: Project): Check[];
}

/** One tool, to be run on one package. */
export interface Check {
  tool: string;
  /** The package's folder, `.` for the root. */
  dir: string;
  /** For the report. */
  command: string;
  /** A `fallback` runs only where no check other than a `syntax` one could. */
  role?: "syntax" | "fallback";
  /** Runs the tool and reads what it said. May throw `Stop`. */
  run(session: Session): Promise<Message[]>;
}

/** Something that a tool said. */
export type Message = Remark | Gap;

export interface Remark extends Omit<Diagnostic, "file"> {
  /** Relative to the repository. Undefined for a place outside it. */
  file: string | undefined;
  /** True when a gap anywhere in the package could have caused it, as with an unknown name. */
  cascades?: boolean;
}

/** Something that this machine or this copy lacks. While there is one, no message of the run is an error. */
export interface Gap {
  kind: "gap";
  message: string;
  /** Everything else said about this file is dropped. */
  file?: string;
}
