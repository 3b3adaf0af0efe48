import { posix } from "node:path";
import { UsageError } from "../contract/errors.js";
import { safeRelativePath } from "../repo/paths.js";
import { describeEnding, shorten, withoutRoot } from "./output.js";
import { pythonPath } from "./python.js";
import type { Command, Workspace } from "./types.js";
import { enableTypeScript } from "./typescript/index.js";

export interface Script {
  source: string;
  /** A name or an extension. By default it is taken from `path`, or else guessed from `source`. */
  language?: string;
  /** Where the script is put, relative to the repository. By default in `cwd`. */
  path?: string;
  /** Where it runs, relative to the repository. By default at the root. */
  cwd?: string;
}

/** Runs a throwaway script in the copy, and says how it ended and what it printed. Leaves the workspace reset. */
export async function tryScript(workspace: Workspace, script: Script, signal?: AbortSignal): Promise<string> {
  const language = languageOf(script);
  const cwd =
    script.cwd && posix.normalize(`${script.cwd}/`) !== "./" ? inRepository(script.cwd.replace(/\/+$/, "")) : ".";
  const path = script.path
    ? inRepository(script.path)
    : posix.join(cwd, language.file(script.source, script.language?.toLowerCase()));
  try {
    await workspace.write(path, script.source);
    const command = await language.command(posix.join(workspace.root, path), workspace, cwd);
    const execution = await workspace.run({ timeoutMs: 60_000, ...command, cwd, signal });
    const streams = (["stdout", "stderr"] as const)
      .filter((stream) => execution[stream].trim() !== "")
      .map((stream) => `${stream}:\n${shorten(withoutRoot(execution[stream], workspace.root), 6000)}`);
    return [`The script ${describeEnding(execution)}.`, ...streams].join("\n");
  } finally {
    await workspace.reset();
  }
}

interface Language {
  /** The first is what we call it. */
  names: string[];
  /** Tells its source from that of the languages after it. */
  looks?: RegExp;
  /** `name` is what the caller called the language. */
  file(source: string, name?: string): string;
  command(file: string, workspace: Workspace, cwd: string): Promise<Pick<Command, "argv"> & Partial<Command>>;
}

const stem = "redhanded_try";
const compiling = { timeoutMs: 180_000 };

function interpreted(names: string[], extension: string, program: string, looks: RegExp): Language {
  return { names, looks, file: () => `${stem}.${extension}`, command: async (file) => ({ argv: [program, file] }) };
}

/** A JavaScript script gets the loader too, since it may import the repository's TypeScript. */
async function node(file: string, workspace: Workspace, cwd: string) {
  const { args, ...rest } = await enableTypeScript(workspace, cwd);
  return { argv: ["node", ...args, file], ...rest };
}

const javascript: Language = {
  names: ["javascript", "js", "mjs", "cjs", "node", "esm", "commonjs"],
  file(source, name = "") {
    const looksCommon = /\brequire\(/.test(source) && !/^[ \t]*(import|export)\s/m.test(source);
    const isCommon = ["cjs", "commonjs"].includes(name) || (looksCommon && !["mjs", "esm"].includes(name));
    return `${stem}.${isCommon ? "cjs" : "mjs"}`;
  },
  command: node,
};

const languages: Language[] = [
  interpreted(["shell", "sh", "bash"], "sh", "bash", /^#!.*\b(ba)?sh\b/),
  interpreted(["ruby", "rb"], "rb", "ruby", /^(#!.*ruby|require(_relative)? ["']|puts )/m),
  interpreted(["php"], "php", "php", /^<\?php/),
  {
    names: ["go", "golang"],
    looks: /^package \w+\s*$/m,
    // A folder of its own, because the root usually holds another package.
    file: (source) => (/^func main\(/m.test(source) ? `${stem}/main.go` : `${stem}_test.go`),
    async command(file, workspace) {
      if (!file.endsWith("_test.go")) return { argv: ["go", "run", file], ...compiling };
      const names = String(await workspace.read(file)).match(/(?<=^func )Test\w*/gm) ?? [];
      return {
        argv: ["go", "test", "-v", "-vet=off", "-run", `^(${names.join("|")})$`, posix.dirname(file)],
        ...compiling,
      };
    },
  },
  {
    names: ["rust", "rs"],
    looks: /^fn main\(/m,
    file: () => `examples/${stem}.rs`,
    command: async (file) => ({ argv: ["cargo", "run", "--quiet", "--example", posix.parse(file).name], ...compiling }),
  },
  {
    names: ["java"],
    looks: /\bstatic void main\(/,
    file: (source) => `${javaClasses(source).file}.java`,
    async command(file, workspace) {
      const { main } = javaClasses(String(await workspace.read(file)));
      const steps = 'javac -d "$1" -sourcepath src/main/java:src:. "$2" && java -ea -cp "$1" "$3"';
      return { argv: ["sh", "-c", steps, "sh", `${workspace.scratch}/classes`, file, main], ...compiling };
    },
  },
  {
    names: ["python", "py", "python3"],
    looks: /^(#!.*python|from [\w.]+ import |import [\w., ]+$|def \w+\(|print\()/m,
    file: () => `${stem}.py`,
    command: async (file, workspace, cwd) => ({ argv: ["python3", "-u", file], env: await pythonPath(workspace, cwd) }),
  },
  {
    names: ["typescript", "ts", "mts", "cts"],
    file: (_source, name) => `${stem}.${name === "cts" ? name : "mts"}`,
    command: node,
  },
  javascript,
];

/** The class that the file must be named after, and the full name of the top-level one that holds `main`. */
function javaClasses(source: string): { file: string; main: string } {
  const tokens =
    /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"?|'\\?.'|[{}]|\bpublic\b|\b(?:class|enum|record|interface)\s+(\w+)|\bvoid main\(/g;
  let [depth, isPublic, current] = [0, false, stem];
  let file: string | undefined;
  let main: string | undefined;
  for (const [token, name] of source.matchAll(tokens)) {
    if (token === "{") depth++;
    else if (token === "}") depth--;
    else if (token === "void main(") main ??= current;
    else if (depth === 0 && token === "public") isPublic = true;
    else if (depth === 0 && name) current = name;
    if (isPublic && name) file ??= name;
  }
  const home = /^[ \t]*package ([\w.]+);/m.exec(source)?.[1];
  main ??= current;
  return { file: file ?? main, main: home ? `${home}.${main}` : main };
}

function languageOf({ source, language, path }: Script): Language {
  const name = (language || posix.extname(path ?? "").slice(1)).toLowerCase();
  if (!name) return languages.find(({ looks }) => looks?.test(source)) ?? javascript;
  const found = languages.find(({ names }) => names.includes(name));
  if (found) return found;
  throw new UsageError(
    `Scripts in "${name}" cannot be run.`,
    `Use one of: ${languages.map(({ names }) => names[0]).join(", ")}.`,
  );
}

function inRepository(path: string): string {
  const safe = safeRelativePath(path);
  if (safe) return safe;
  throw new UsageError(`${path} is not inside the repository.`, "Give a relative path with no `..` in it.");
}
