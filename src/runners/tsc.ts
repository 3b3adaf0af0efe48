import { posix } from "node:path";
import type { Execution, Workspace } from "../sandbox/types.js";
import { parseObject, textOf, upFrom } from "./project.js";
import { failedFile, narrate, type Report, type Reported, runAndRead } from "./results.js";
import type { Runner } from "./types.js";

export const tsc: Runner = {
  id: "tsc",
  extensions: /\.[cm]?tsx?$/,
  manifests: ["tsconfig.json"],
  guidance:
    "The project's TypeScript compiler, only for a bug in the types themselves: nothing is run. Write a `.ts` file " +
    "beside the tests, importing as the project does. `failing` and `control` name two top-level declarations " +
    "(`export const`, `function` or `type`), and each passes when it has no diagnostic. To show that wrong code is " +
    "accepted, put `// @ts-expect-error` inside the declaration.",
  fit: (project, dir) => (project.installed(dir, "node_modules/typescript") ? "spare" : undefined),
  // The project's own type check is a static check, not a suite.
  suites: () => [],

  async run(workspace, request) {
    const { dir, files: [file = ""] = [] } = request;
    const hasConfig = await workspace.read(posix.join(dir, "tsconfig.json"));
    const config = {
      ...(hasConfig && { extends: "./tsconfig.json" }),
      compilerOptions: {
        ...(!hasConfig && defaults),
        ...overrides,
        ...(await newerOverrides(workspace, dir)),
        rootDir: workspace.root,
      },
      files: [posix.relative(dir, file), canary],
      include: ["*.d.ts", "src/**/*.d.ts", "types/**/*.d.ts", "typings/**/*.d.ts"],
    };
    await workspace.write(posix.join(dir, "tsconfig.redhanded.json"), JSON.stringify(config));
    await workspace.write(posix.join(dir, canary), 'export const canary: number = "";\n');
    const declarations = await declarationsIn(file, await textOf(workspace, file));

    const argv = ["tsc", "--project", "tsconfig.redhanded.json", "--pretty", "false"];
    return runAndRead(workspace, request, { argv, printsReport: true }, (execution) => {
      const report = readDiagnostics(execution, posix.relative(dir, file), declarations);
      return { ...report, output: report.output ?? narrate(report.tests, { ...execution, stdout: "" }) };
    });
  },
};

interface Declaration {
  name: string;
  first: number;
  last: number;
}

/** A declaration passes for want of a diagnostic, so that counts only when tsc checked types and ended in order. */
export function readDiagnostics(execution: Execution, file: string, declarations: Declaration[]): Report {
  const all = execution.stdout.split(/\n(?! )/).flatMap((text) => {
    const [, path, line] = /^(.+?)\((\d+),\d+\): error /.exec(text) ?? [];
    return path ? [{ text, path, line: Number(line) }] : [];
  });
  const diagnostics = all.filter(({ path }) => path === file);
  const holds = ({ first, last }: Declaration, line: number) => line >= first && line <= last;
  const stray = diagnostics.some(({ line }) => !declarations.some((declaration) => holds(declaration, line)));
  const ended = execution.kind === "exited" && [1, 2].includes(execution.code);
  if (stray || !ended || !all.some(({ path }) => path === canary)) {
    const output = `${execution.stdout.replace(/^redhanded-canary.*\n/m, "")}${execution.stderr}`;
    return { tests: [failedFile(file, output)], complete: true, output };
  }
  const tests = declarations.map((declaration): Reported => {
    const found = diagnostics.filter(({ line }) => holds(declaration, line));
    const message = found.map(({ text }) => text).join("\n");
    return { file, names: [declaration.name], outcome: found.length > 0 ? "failed" : "passed", message };
  });
  return { tests, complete: true };
}

/** Always has a type error. After a syntax or configuration error tsc checks no types, and this is how we know. */
const canary = "redhanded-canary.ts";
const defaults = { strict: true, target: "es2022", module: "esnext", moduleResolution: "bundler", allowJs: true };
const overrides = {
  noEmit: true,
  skipLibCheck: true,
  emitDeclarationOnly: false,
  composite: false,
  declaration: false,
  declarationMap: false,
  declarationDir: null,
  incremental: false,
  tsBuildInfoFile: null,
  noUnusedLocals: false,
  noUnusedParameters: false,
};

/** An option that the project's compiler does not know is an error. */
async function newerOverrides(workspace: Workspace, dir: string) {
  const manifests = await Promise.all(
    upFrom(dir).map((folder) => textOf(workspace, `${folder}/node_modules/typescript/package.json`)),
  );
  const { version } = parseObject<{ version: string }>(manifests.find(Boolean) ?? "") ?? {};
  const [major = 0, minor = 0] = String(version).split(".").map(Number);
  return major > 5 || (major === 5 && minor >= 5) ? { isolatedDeclarations: false } : {};
}

/** The named top-level declarations. Each owns the comments above it, where a `@ts-expect-error` may be. */
async function declarationsIn(file: string, source: string): Promise<Declaration[]> {
  const { parseSync } = await import("oxc-parser");
  const lineAt = (offset: number) => source.slice(0, offset).split("\n").length;
  return parseSync(file, source).program.body.flatMap((statement, index, body) => {
    const node = (statement.type === "ExportNamedDeclaration" && statement.declaration) || statement;
    const id = node.type === "VariableDeclaration" ? node.declarations[0]?.id : "id" in node ? node.id : undefined;
    if (id?.type !== "Identifier") return [];
    const previous = body[index - 1];
    const first = Math.min(lineAt(statement.start), previous ? lineAt(previous.end) + 1 : 1);
    return [{ name: id.name, first, last: lineAt(statement.end) }];
  });
}
