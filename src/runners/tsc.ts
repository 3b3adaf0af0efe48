import { posix } from "node:path";
import { textOf } from "./project.js";
import { failedFile, narrate, type Reported, runAndRead } from "./results.js";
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
      compilerOptions: { ...(!hasConfig && defaults), ...overrides, rootDir: workspace.root },
      files: [posix.relative(dir, file), canary],
      include: ["*.d.ts", "src/**/*.d.ts", "types/**/*.d.ts", "typings/**/*.d.ts"],
    };
    await workspace.write(posix.join(dir, "tsconfig.redhanded.json"), JSON.stringify(config));
    await workspace.write(posix.join(dir, canary), 'export const canary: number = "";\n');
    const declarations = await declarationsIn(file, await textOf(workspace, file));

    const argv = ["tsc", "--project", "tsconfig.redhanded.json", "--pretty", "false"];
    return runAndRead(workspace, request, { argv }, (execution) => {
      const own = posix.relative(dir, file);
      const all = [...execution.stdout.matchAll(/^(.+)\((\d+),\d+\): error .*(?:\n .*)*/gm)].map(
        ([text, path, line]) => ({ text, path, line: Number(line) }),
      );
      const diagnostics = all.filter(({ path }) => path === own);
      const tests = declarations.map(({ name, first, last }): Reported => {
        const found = diagnostics.filter(({ line }) => line >= first && line <= last);
        return {
          file: own,
          names: [name],
          outcome: found.length > 0 ? "failed" : "passed",
          message: found.map(({ text }) => text).join("\n"),
        };
      });
      const stray = diagnostics.some(
        ({ line }) => !declarations.some(({ first, last }) => line >= first && line <= last),
      );
      const output = execution.stdout.replace(/^redhanded-canary.*\n/m, "");
      if (stray || !all.some(({ path }) => path === canary)) return { tests: [failedFile(own, output)], output };
      return { tests, output: narrate(tests, { ...execution, stdout: "" }) };
    });
  },
};

/** Always has a type error. After a syntax or configuration error tsc checks no types, and this is how we know. */
const canary = "redhanded-canary.ts";
const defaults = { strict: true, target: "es2022", module: "esnext", moduleResolution: "bundler", allowJs: true };
const overrides = {
  noEmit: true,
  skipLibCheck: true,
  emitDeclarationOnly: false,
  composite: false,
  incremental: false,
  tsBuildInfoFile: null,
  noUnusedLocals: false,
  noUnusedParameters: false,
};

/** The named top-level declarations. Each owns the comments above it, where a `@ts-expect-error` may be. */
async function declarationsIn(file: string, source: string) {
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
