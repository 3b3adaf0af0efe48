import { posix } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { parseObject, upFrom } from "../../runners/project.js";
import type { Tree } from "../tree.js";
import type { Installer, Step } from "./types.js";
import { globMatcher } from "./workspaces.js";

const locks = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"];

export const node: Installer = {
  name: "Node",
  program: "node",
  inputs:
    /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|\.(npmrc|yarnrc(\.yml)?|pnpmfile\.cjs)|patches\/.*\.patch|[^/]*\.tgz)$/,

  packages(tree) {
    const dirs = tree.packages(/(^|\/)package\.json$/);
    const workspaces = new Map([...new Set(dirs.flatMap(upFrom))].map((dir) => [dir, membersOf(tree, dir)]));
    return dirs.filter((dir) => {
      const isMember = upFrom(dir)
        .slice(1)
        .some((above) => workspaces.get(above)?.(posix.relative(above, dir)));
      return !isMember || locks.some((name) => tree.has(dir, name));
    });
  },

  steps(dir, { tree, tools }) {
    const [, named, version] =
      /^(npm|pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.-]+)?)/.exec(
        z.string().catch("").parse(manifestIn(tree, dir).packageManager),
      ) ?? [];
    // The machine's own pnpm or yarn is often a Corepack shim, which would want the network again for the tests.
    const fetch = (spec: string): Step => ({ tries: [["npm", "install", "--force", "--prefix", tools, spec]] });
    const uses = (manager: string, ...files: string[]) =>
      named ? named === manager : files.some((name) => tree.has(dir, name));

    if (uses("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml")) {
      const format = /^lockfileVersion: '?(\d+)/.exec(tree.text(dir, "pnpm-lock.yaml"))?.[1];
      const major = format === "5" ? 7 : format === "6" ? 8 : 10;
      const tries = ["--frozen-lockfile", "--no-frozen-lockfile"].map((flag) => ["pnpm", "install", flag]);
      return [fetch(`pnpm@${version ?? major}`), { tries }];
    }
    if (uses("yarn", "yarn.lock")) {
      const isClassic = version ? version.startsWith("1.") : !/^__metadata:/m.test(tree.text(dir, "yarn.lock"));
      if (isClassic)
        return [fetch("yarn@1"), { tries: [["yarn", "install", "--non-interactive", "--ignore-engines"]] }];
      // The runners look for node_modules, which Plug'n'Play does not make.
      const settings = [
        "YARN_NODE_LINKER=node-modules",
        "YARN_ENABLE_IMMUTABLE_INSTALLS=false",
        "YARN_ENABLE_TELEMETRY=0",
      ];
      return [fetch(`@yarnpkg/cli-dist@${version ?? 4}`), { tries: [["env", ...settings, "yarn", "install"]] }];
    }
    const exact = locks.slice(0, 2).some((name) => tree.has(dir, name)) ? [["npm", "ci"]] : [];
    return [{ tries: [...exact, ["npm", "install"], ["npm", "install", "--legacy-peer-deps"]] }];
  },

  image(tree) {
    const asked = /^v?(18|2[0-4])\b/.exec(tree.text(".", ".nvmrc") || tree.text(".", ".node-version"))?.[1];
    return [`COPY --from=docker.io/library/node:${asked ?? 22}-bookworm /usr/local /usr/local`];
  },
};

function manifestIn(tree: Tree, dir: string) {
  return parseObject<{ packageManager: unknown; workspaces: unknown }>(tree.text(dir, "package.json")) ?? {};
}

const globs = z.array(z.string().min(1));
const memberGlobs = z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]);

/** Tells whether a path below `dir` is in one of its workspace's members. */
function membersOf(tree: Tree, dir: string): (path: string) => boolean {
  try {
    const declared: unknown = parse(tree.text(dir, "pnpm-workspace.yaml"), { logLevel: "error" });
    const listed = memberGlobs.safeParse(declared ?? manifestIn(tree, dir).workspaces).data ?? [];
    const negated = listed.filter((glob) => glob.startsWith("!"));
    const matches = globMatcher(
      listed.filter((glob) => !negated.includes(glob)),
      negated.map((glob) => glob.slice(1)),
    );
    const isMember = (folder: string) => matches(folder) && tree.has(posix.join(dir, folder), "package.json");
    return (path) => upFrom(path).some((folder) => folder !== "." && isMember(folder));
  } catch {
    // The install at the top will say what is wrong with the file.
    return () => true;
  }
}
