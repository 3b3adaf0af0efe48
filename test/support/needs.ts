import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { projectRoot } from "./folders.js";

export interface Need {
  name: string;
  present: boolean;
  howToGet: string;
}

/** A tool that is present when `argv` exits 0. */
export function program(name: string, argv: string[], howToGet: string): Need {
  return { name, howToGet, present: spawnSync(argv[0], argv.slice(1), { stdio: "ignore" }).status === 0 };
}

/** A package from test/tools/<group>/package.json. */
export function npmTool(group: string, name: string): Need & { modules: string } {
  const modules = join(projectRoot, "test/tools", group, "node_modules");
  return {
    name,
    modules,
    present: existsSync(join(modules, name)),
    howToGet: `npm install --prefix test/tools/${group}`,
  };
}

export const bubblewrap = program(
  "bubblewrap",
  ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"],
  "apt install bubblewrap",
);

/** Like `test`, but skipped by name when a tool is missing. In CI a missing tool fails instead. */
export function testWith(...needs: Need[]) {
  const missing = needs.filter((need) => !need.present).map((need) => `${need.name} (${need.howToGet})`);
  return (name: string, body: () => unknown) =>
    test(name, async (context) => {
      if (missing.length === 0) return await body();
      const reason = `needs ${missing.join(", ")}`;
      if (process.env.CI) throw new Error(`CI skips nothing, and this test ${reason}`);
      console.warn(`Skipped "${name}": ${reason}`);
      context.skip(reason);
    });
}
