import { posix } from "node:path";
import { z } from "zod";
import type { SnapshotFile } from "../../repo/types.js";
import { asGap, asLead, commonFormat, remarksIn } from "./messages.js";
import { foldersAbove, type Project } from "./project.js";
import type { Session } from "./session.js";
import { type Interpreter, syntaxCheck } from "./syntax.js";
import type { Check, Message, Remark, Toolchain } from "./types.js";

export const python: Toolchain = {
  programs: [
    { name: "Python", program: "python3", howToGet: "https://www.python.org/downloads/" },
    { name: "Ruff", program: "ruff", howToGet: "pipx install ruff" },
    { name: "mypy", program: "mypy", howToGet: "pip install mypy, in the project's virtualenv" },
  ],
  detect: (project) =>
    project
      .packages(/\.py$/, /^(pyproject\.toml|setup\.(py|cfg)|requirements\.txt|Pipfile)$/, ".")
      .flatMap(([dir, files]) => [
        syntaxCheck(interpreter, dir, files),
        lint(dir, files),
        ...typeChecks(project, dir, files),
      ]),
};

const compileEach = `
import sys
for path in open(sys.argv[1], encoding="utf-8").read().split("\\n")[:-1]:
    try:
        with open(path, "rb") as file:
            compile(file.read(), path, "exec", dont_inherit=True)
    except SyntaxError as error:
        print("%s:%d: %s" % (path, error.lineno or 1, error.msg))
    except (ValueError, RecursionError, MemoryError) as error:
        print("Could not compile %s (%s)" % (path, type(error).__name__))
`;

const interpreter: Interpreter = {
  tool: "python",
  command: "python3: compile each file",
  version: ["python3", "--version"],
  compile: ["python3", "-I", "-S", "-X", "utf8", "-W", "ignore", "-c", compileEach],
  error: commonFormat,
  declarations: {
    "pyproject.toml": /^(?:requires-python|python) *= *["'][>=~^ ]*(\d+\.\d+)/m,
    "setup.py": /python_requires *= *["'][>=~ ]*(\d+\.\d+)/,
    "setup.cfg": /^python_requires *= *[>=~ ]*(\d+\.\d+)/m,
    ".python-version": /^(\d+\.\d+)/,
  },
  newer: [
    ["3.10", /^\s*(match .*:|with \()/],
    ["3.11", /\bexcept *\*|\[.*\*\w|: \*\w/],
    ["3.12", /^\s*(type \w+.*=|(class|(async )?def) \w+\[)|f-string|\b(f|rf|fr)["'].*\{/i],
    ["3.13", /^\s*(type|class|(async )?def) \w+\[.*=/],
    ["3.14", /\bt["']|exception types must be parenthesized/],
    ["3.15", /^\s*lazy (import|from) |unpacking cannot be used in/],
  ],
  older:
    /Missing parentheses in call to|exception types must be parenthesized|leading zeros in decimal|cannot be parenthesized/,
};

/** The nearest folder where the project has configured a tool. */
function configuredIn(project: Project, dir: string, tool: string, files: string[]): string | undefined {
  const section = new RegExp(`^\\[(tool\\.)?${tool}[\\].]`, "m");
  return [dir, ...foldersAbove(dir)].find(
    (folder) =>
      files.some((name) => project.text(folder, name)) ||
      ["pyproject.toml", "setup.cfg"].some((name) => section.test(project.text(folder, name))),
  );
}

/** A command line holds a few thousand paths. */
function targets(files: SnapshotFile[], session: Session): string[] {
  return files.length > 2000 ? ["."] : session.paths(files);
}

const ruffSchema = z.array(
  z.object({
    filename: z.string(),
    code: z.string().nullable(),
    message: z.string(),
    location: z.object({ row: z.number() }),
  }),
);

/** Only the rules that point at bugs, whatever else the project enforces. */
function lint(dir: string, files: SnapshotFile[]): Check {
  const rules = ["--select=F,B,PLE", "--ignore=F401,F403,F405,F541,B007,B009,B010,B028,B904,B905"];
  const argv = [
    "ruff",
    "check",
    "--no-fix",
    "--no-fix-only",
    "--no-cache",
    "--force-exclude",
    "--output-format=json",
    ...rules,
  ];
  return {
    tool: "ruff",
    dir,
    command: `${argv.join(" ")}, or else pyflakes`,
    async run(session) {
      const has = (program: string) => session.workspace.which(program, dir);
      if (!(await has("ruff")) && (await has("pyflakes"))) {
        const { text } = await session.run(["pyflakes", ...targets(files, session)]);
        const isNoise = ({ message }: Remark) =>
          /imported but unused|import \*|star imports|missing placeholders/.test(message);
        return remarksIn(text, commonFormat, "lead", session).map((remark) =>
          isNoise(remark) ? { ...remark, file: undefined } : remark,
        );
      }
      await session.run([...argv, ...targets(files, session)]);
      return session.json(ruffSchema).map(({ filename, code, message, location }) => ({
        file: session.place(filename),
        line: location.row,
        code: code ?? undefined,
        message,
        kind: "lead",
      }));
    },
  };
}

function typeChecks(project: Project, dir: string, files: SnapshotFile[]): Check[] {
  // We do not know which paths the project gives its checker, and its importable code is the safe guess.
  const source = files.filter(
    ({ kind, path }) => kind === "source" && !/(^|\/)(docs?|examples?)\/|(^|\/)setup\.py$/.test(path),
  );
  const importable = source.filter(({ path }) => project.namesIn(posix.dirname(path), /^__init__\.py$/).length > 0);
  const checked = importable.length > 0 ? importable : source;
  if (checked.length === 0) return [];
  const mypyHome = configuredIn(project, dir, "mypy", ["mypy.ini", ".mypy.ini"]);
  const pyrightHome = configuredIn(project, dir, "pyright", ["pyrightconfig.json"]);
  return [
    ...(mypyHome || !pyrightHome ? [mypy(dir, checked, mypyHome === dir)] : []),
    ...(pyrightHome ? [pyright(dir, checked, pyrightHome === dir)] : []),
  ];
}

/** Codes that say the code is wrong, where the others say that it is not annotated well enough. */
const typeErrors =
  /^(name-defined|attr-defined|call-arg|arg-type|call-overload|return-value|return|assignment|operator|index|union-attr|override|abstract|list-item|dict-item|typeddict-item|used-before-def|report(UndefinedVariable|AttributeAccessIssue|CallIssue|ArgumentType|ReturnType|AssignmentType|OperatorIssue|IndexIssue|Optional\w+|AbstractUsage))$/;
const missingImport = /^(import(-not-found|-untyped)?|syntax|reportMissing(Imports|ModuleSource|TypeStubs))$/;

function classify(remark: Remark, { project }: Session): Message {
  const { file, code = "", message } = remark;
  const isSource = file && (file.endsWith(".py") || (file.endsWith(".pyi") && project.has(file)));
  if (missingImport.test(code) || !isSource) return asGap(remark);
  // `from . import _version` names a module as an attribute, and that module may be generated.
  const name = /^Module .*?has no attribute "(\w+)"|^"(\w+)" is unknown import symbol/.exec(message)?.slice(1).join("");
  if (name && foldersAbove(file).some((dir) => project.mayLack(posix.join(dir, `${name}.py`)))) return asGap(remark);
  const mayBeVersion = name !== undefined || message.startsWith("Module has no attribute");
  if (typeErrors.test(code) && !mayBeVersion) return remark;
  return { ...remark, kind: "lead", cascades: true };
}

function mypy(dir: string, files: SnapshotFile[], isAdopted: boolean): Check {
  const argv = ["mypy", "--no-pretty", "--show-error-codes", "--cache-dir=/dev/null", "--follow-imports=silent"];
  if (!isAdopted) argv.push("--ignore-missing-imports");
  const format = /^(?<file>[^:\n]+):(?<line>\d+):(?:\d+:){0,3} error: (?<message>.*?)(?: {2}\[(?<code>[\w-]+)\])?$/gm;
  return {
    tool: "mypy",
    dir,
    command: argv.join(" "),
    async run(session) {
      const hasOwnTargets = ["pyproject.toml", "mypy.ini", ".mypy.ini", "setup.cfg"].some((name) =>
        /^\[(tool\.)?mypy\]\n(?:(?!\[).*\n)*?(files|packages|modules) *=/m.test(session.project.text(dir, name)),
      );
      const paths = hasOwnTargets ? [] : [`@${await session.list(session.paths(files))}`];
      const { text } = await session.run([...argv, ...paths]);
      const messages = remarksIn(text, format, "error", session).map((remark) => classify(remark, session));
      return isAdopted ? messages : messages.map(asLead);
    },
  };
}

const pyrightSchema = z.object({
  generalDiagnostics: z.array(
    z.object({
      file: z.string(),
      severity: z.string(),
      message: z.string(),
      rule: z.string().optional(),
      range: z.object({ start: z.object({ line: z.number() }) }).optional(),
    }),
  ),
});

function pyright(dir: string, files: SnapshotFile[], isAdopted: boolean): Check {
  const argv = ["pyright", "--outputjson"];
  return {
    tool: "pyright",
    dir,
    command: argv.join(" "),
    async run(session) {
      // The wrapper from PyPI would otherwise look for a newer release.
      await session.run(argv, { env: { PYRIGHT_PYTHON_IGNORE_WARNINGS: "1" } });
      const checked = new Set(isAdopted ? files.map(({ path }) => path) : []);
      return session.json(pyrightSchema).generalDiagnostics.map(({ file: path, severity, message, rule, range }) => {
        const file = session.place(path);
        const kind = severity === "error" && checked.has(file ?? "") ? "error" : "lead";
        return classify({ file, line: (range?.start.line ?? 0) + 1, code: rule, message, kind }, session);
      });
    },
  };
}
