import type { SnapshotFile } from "../../repo/types.js";
import { asLead, isOlder, type NewerSyntax, remarksIn, unlessNewer } from "./messages.js";
import { foldersAbove } from "./project.js";
import { Stop } from "./session.js";
import type { Check } from "./types.js";

/** How to have an interpreter compile files without running them. */
export interface Interpreter {
  tool: string;
  /** For the report. */
  command: string;
  version: string[];
  /** Takes one more argument: a file that lists the paths. Exits 0 when it has tried them all. */
  compile: string[];
  /** Matches one error; see `remarksIn`. */
  error: RegExp;
  /** Files that may name the version that the project needs, each with a pattern that captures it. */
  declarations: Record<string, RegExp>;
  newer: NewerSyntax;
  /** Messages about syntax that an older version took. */
  older: RegExp;
}

/** Each file stands alone here, so one that is too new for the interpreter casts no doubt on the others. */
export function syntaxCheck(interpreter: Interpreter, dir: string, files: SnapshotFile[]): Check {
  const { tool, command, declarations } = interpreter;
  return {
    tool,
    dir,
    command,
    role: "syntax",
    async run(session) {
      const { project } = session;
      const version = await session.version(interpreter.version);
      const { text, code } = await session.run([...interpreter.compile, await session.list(session.paths(files))]);
      if (code !== 0) throw session.failure();
      const errors = remarksIn(text, interpreter.error, "error", session);
      const wanted = [dir, ...foldersAbove(dir)]
        .flatMap((folder) =>
          Object.entries(declarations).map(([name, form]) => form.exec(project.text(folder, name))?.[1]),
        )
        .find((declared) => isOlder(version, declared));
      if (wanted && errors.length > 0)
        throw new Stop("unavailable", `The project needs version ${wanted}, and this is ${version}.`);

      const messages = errors.map((error) => {
        const isTemplate = /(^|\/)(templates?|stubs?|skeleton|snippets?)\//.test(error.file ?? "");
        const message = unlessNewer(error, version, interpreter.newer, session);
        return isTemplate || interpreter.older.test(error.message) ? asLead(message) : message;
      });
      const remarks = messages.filter(({ kind }) => kind !== "gap");
      return remarks.length > 0 ? remarks : messages;
    },
  };
}
