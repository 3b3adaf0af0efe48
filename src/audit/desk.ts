import type { Agent } from "../agents/types.js";
import { packagePath } from "../contract/package.js";
import type { Graph } from "../graph/types.js";
import type { Desk } from "../jobs/asker.js";
import { fenced, section } from "../jobs/prompt.js";
import { versionChoices } from "../sandbox/toolchains.js";
import type { Lab } from "./lab.js";
import type { Source } from "./source.js";
import { experimentTool, graphTools, readingTools } from "./tools.js";

/** What the tool server needs to find our cache and the user's toolchains. No credential is among them. */
const toolServerVariables = [
  ..."PATH HOME TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME VIRTUAL_ENV JAVA_HOME GOPATH GOROOT GOMODCACHE".split(" "),
  ..."CARGO_HOME RUSTUP_HOME PYENV_ROOT RBENV_ROOT GEM_HOME ASDF_DATA_DIR MISE_DATA_DIR VOLTA_HOME".split(" "),
  ..."DOTNET_ROOT NUGET_PACKAGES REDHANDED_CONTAINER_ENGINE".split(" "),
  ...versionChoices,
];

/** Lays out the snapshot and the tools for a job's model. `root` is the repository whose run this is. */
export function deskFor(root: string, source: Source, graph: Graph, lab: Lab | undefined): Desk {
  const cli = packagePath("dist/cli/main.js");
  const env = Object.entries(process.env).flatMap(([name, value]) =>
    value && toolServerVariables.includes(name) ? [[name, value]] : [],
  );
  const redhanded = (...args: string[]): string => [process.execPath, cli, ...args].map(quoteForShell).join(" ");

  function describe(agent: Agent): string {
    const where = `The repository is in ${source.snapshot.dir}. Paths below, and in your answer, are relative to it.`;
    if (agent.name === "host") {
      return section(
        "Where to work",
        `${where} Read it freely, and run none of its code there.`,
        lab &&
          "To run a script in a sandboxed copy, with the installed dependencies and no network, pipe it to this command. The script stands in the repository's root, so import the code by relative path. `--language` takes js, cjs, ts, python, go or sh.",
        lab && fenced(`${redhanded("try", "-C", root)} --language js - <<'SCRIPT'\n…\nSCRIPT`, "sh"),
        graph.files().length > 1 &&
          `To ask the code graph: \`${redhanded("graph")} callers|callees|impact|tests-for <name or file> -C ${quoteForShell(root)}\`.`,
      );
    }
    return section(
      "Where to work",
      where,
      agent.takesTools && "The `graph_` tools say who calls what.",
      agent.takesTools && lab && "The `try_script` tool runs a script in a sandboxed copy; run code in no other way.",
    );
  }

  return {
    cwd: source.snapshot.dir,
    tools: [...readingTools(source), ...graphTools(async () => graph), ...(lab ? [experimentTool(lab)] : [])],
    toolServer: {
      command: process.execPath,
      args: [cli, "mcp", "--for-job", "-C", root],
      env: Object.fromEntries(env),
    },
    describe,
  };
}

export function quoteForShell(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
