import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Workspace } from "../types.js";

export interface NodeSetUp {
  /** Options for `node`. */
  args: string[];
  env: Record<string, string>;
  readable: string[];
}

/** Where, under scratch, the loader leaves the JavaScript that it made of the file named in REDHANDED_COVER. */
export const strippedFile = "typescript/stripped.js";

/** Lets Node 20 import TypeScript: with the project's tsx if it has one, or else with the loader in this folder. */
export async function enableTypeScript(workspace: Workspace, cwd: string): Promise<NodeSetUp> {
  const tsx = await workspace.which("tsx", cwd);
  if (tsx?.startsWith(`${workspace.root}/`)) return { args: ["--import", "tsx"], env: {}, readable: [] };

  for (const name of ["register.mjs", "hooks.mjs", "compile.mjs", "strip.mjs"]) {
    await workspace.write(`${workspace.scratch}/typescript/${name}`, await readFile(new URL(name, import.meta.url)));
  }
  const { resolve } = createRequire(import.meta.url);
  const [parser, resolver] = [resolve("oxc-parser"), resolve("oxc-resolver")];
  return {
    args: ["--import", `${workspace.scratch}/typescript/register.mjs`],
    env: { REDHANDED_PARSER: parser, REDHANDED_RESOLVER: resolver },
    readable: [...(parser.match(/^.*?\/node_modules(?=\/)/) ?? [])],
  };
}
