import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { findProgram, realPath } from "../../sandbox/files.js";
import { hostPath } from "../../sandbox/toolchains.js";
import { asGap, remarksIn } from "./messages.js";
import type { Project } from "./project.js";
import type { Check, Message, Remark, Toolchain } from "./types.js";

const projectFile = /\.(cs|fs|vb)proj$/;

export const dotnet: Toolchain = {
  programs: [{ name: ".NET", program: "dotnet", howToGet: "https://dotnet.microsoft.com/download" }],
  detect: (project) =>
    project
      .packages(/\.(cs|fs|vb)$/, projectFile)
      .flatMap(([dir]) => project.namesIn(dir, projectFile).map((name) => build(dir, name))),
};

const env = {
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1",
  DOTNET_GENERATE_ASPNET_CERTIFICATE: "false",
  DOTNET_NOLOGO: "1",
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  MSBUILDDISABLENODEREUSE: "1",
};
const properties = [
  "NuGetAudit=false",
  "UseSharedCompilation=false",
  "UseAppHost=false",
  "TreatWarningsAsErrors=false",
  "WarningsAsErrors=",
];
const diagnostic =
  /^ *(?:(?<file>\S.*?)\((?<line>\d+)(?:,\d+){0,3}\)|\S.*?) ?: (?<code>(?:error|warning) \w*) ?: (?<message>.*?)(?: \[[^[\]\n]*\])?$/gm;

function build(dir: string, name: string): Check {
  const argv = ["dotnet", "build", `./${name}`, "--verbosity:quiet", ...properties.map((property) => `-p:${property}`)];
  return {
    tool: "dotnet build",
    dir,
    command: argv.join(" "),
    async run(session) {
      // With an empty folder as its only source, restoring uses the packages that the machine already has.
      const { text, code } = await session.run([...argv, "--source", session.workspace.scratch], {
        env,
        readable: installation(),
      });
      const messages = remarksIn(text, diagnostic, "error", session).flatMap((remark) =>
        classify(remark, dir, session.project),
      );
      if (messages.length === 0 && code !== 0) throw session.failure(/SDK was not found|No \.NET SDKs/);
      return messages;
    },
  };
}

/** The SDK lives beside the real `dotnet`, which is often reached through a link. */
function installation(): string[] {
  const program = findProgram("dotnet", hostPath());
  const home = dirname((program && realPath(program)) ?? "/");
  return existsSync(join(home, "host/fxr")) ? [home] : [];
}

/** A missing file, reference or source generator, or a compiler that is too old. */
const lacking = /^(CS(0006|0012|0234|1617|1705|2001|8032|8652|8784|8785|8795|9057)|MSB(3245|9008))$/;
const unresolved = /^(CS(0103|0117|0246|1061)|FS0039|BC30002|BC30451)$/;

function classify(said: Remark, dir: string, project: Project): Message[] {
  const [level, code = ""] = said.code?.split(" ") ?? [];
  const remark = { ...said, code };
  const { file, line, message } = remark;
  if (lacking.test(code) || /is not available in C#|referenced project .{1,500} does not exist/.test(message))
    return [asGap(remark)];
  if (!file || !/\.(cs|fs|vb|razor|cshtml)$/.test(file)) return level === "error" ? [asGap(remark)] : [];
  if (level === "warning" || !/^(CS|FS|BC)\d/.test(code)) return [{ ...remark, kind: "lead", cascades: true }];
  if (!unresolved.test(code)) return [remark];
  const isImport = /^\s*((global )?using [\w. ]+;|open |Imports )/.test(project.line(file, line));
  const mayBeGenerated = [dir, posix.dirname(file)].some((folder) =>
    project.mayLackSource(folder, posix.extname(file)),
  );
  return [isImport || mayBeGenerated ? asGap(remark) : { ...remark, cascades: true }];
}
