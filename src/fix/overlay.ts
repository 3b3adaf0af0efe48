import { Lab } from "../audit/lab.js";
import type { Patched } from "../audit/proof/admission.js";
import type { Workspace } from "../sandbox/types.js";

/** Lends another lab's copies with some files laid over them, again after every reset. It has no copies of its own. */
export class OverlaidLab extends Lab {
  constructor(
    private readonly lender: Lab,
    private readonly files: Patched,
  ) {
    super(lender.sandbox, { dir: "", origin: "" });
  }

  override use<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    return this.lender.use(async (workspace) => {
      const overlay = async (): Promise<void> => {
        for (const [file, content] of this.files) await workspace.write(file, content);
      };
      await overlay();
      return work({
        root: workspace.root,
        scratch: workspace.scratch,
        run: (command) => workspace.run(command),
        which: (program, cwd) => workspace.which(program, cwd),
        read: (path) => workspace.read(path),
        write: (path, content) => workspace.write(path, content),
        reset: () => workspace.reset().then(overlay),
        dispose: () => workspace.dispose(),
      });
    });
  }
}
