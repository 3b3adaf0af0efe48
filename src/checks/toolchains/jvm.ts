import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import type { SnapshotFile } from "../../repo/types.js";
import { asGap, asLead, type NewerSyntax, remarksIn, unlessNewer } from "./messages.js";
import { foldersAbove, type Project } from "./project.js";
import type { Session } from "./session.js";
import type { Check, Message, Remark, Toolchain } from "./types.js";

/** The `mvnw` and `gradlew` wrappers are never used, because they download. */
export const jvm: Toolchain = {
  programs: [
    { name: "Java", program: "javac", howToGet: "https://adoptium.net" },
    { name: "Maven", program: "mvn", howToGet: "https://maven.apache.org/install.html" },
    { name: "Gradle", program: "gradle", howToGet: "https://gradle.org/install/" },
    { name: "Kotlin", program: "kotlinc", howToGet: "https://kotlinlang.org/docs/command-line.html" },
  ],
  detect(project) {
    const checks = project
      .packages(/\.(java|kt)$/, /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/, ".")
      .flatMap(([dir, files]) => checksFor(project, dir, files));
    return [...new Map(checks.map((check) => [`${check.tool} ${check.dir}`, check])).values()];
  },
};

function checksFor(project: Project, dir: string, files: SnapshotFile[]): Check[] {
  const folders = [dir, ...foldersAbove(dir)];
  if (project.text(dir, "pom.xml")) {
    const climb = (top: string, folder: string) => (modulesOf(project, folder).includes(top) ? folder : top);
    return [maven(folders.reduce(climb))];
  }
  if (project.namesIn(dir, /^(build|settings)\.gradle/).length > 0) {
    return [gradle(folders.find((folder) => project.namesIn(folder, /^settings\.gradle/).length > 0) ?? dir)];
  }
  // Files outside the scope are compiled too, since those inside may use them.
  const others = project.snapshot.files.filter(({ path, inScope }) => !inScope && /\.(java|kt)$/.test(path));
  const sources = [...files, ...others];
  const isJava = ({ path }: SnapshotFile) => path.endsWith(".java");
  return [files.every(isJava) ? javac(sources.filter(isJava)) : kotlinc(sources)];
}

/** The folders of the modules that a folder's pom.xml lists. */
function modulesOf(project: Project, dir: string): string[] {
  const pom = project.text(dir, "pom.xml").replace(/<!--.*?(-->|$)/gs, "");
  return Array.from(pom.matchAll(/<(?:module|subproject)>([^<]*)/g), ([, path = ""]) =>
    posix.join(dir, path.trim().replace(/(^|\/)[^/]*\.xml$/, "")).replace(/\/$/, ""),
  );
}

const source = String.raw`(?<file>[^:\n]+\.(?:java|kt))`;
const formats = {
  javac: new RegExp(
    String.raw`^${source}:(?<line>\d+):(?:\d+:)? error: (?<message>.*(?:\n.*\n *\^(?:\n {2}\S.*){0,50})?)`,
    "gm",
  ),
  maven: new RegExp(
    String.raw`^\[ERROR\] ${source}:\[(?<line>\d+)(?:,\d+)?\] (?<message>.*(?:\n {2,}\S.*){0,50})`,
    "gm",
  ),
  kotlin: new RegExp(
    String.raw`^(?:e:|\[ERROR\]) (?:file://)?${source}:(?: \()?(?<line>\d+)[,:] ?\d+\)?:? (?<message>.*)`,
    "gm",
  ),
};
const unbuildable =
  /could not be resolved|Non-resolvable|release version \d+ not supported|invalid (target|source) release|option \d+ is no longer supported|Unsupported class file|No matching toolchain|Cannot find a Java|Minimum supported Gradle|was not found in any|SDK location|JAVA_HOME|Child module .* does not exist/;

function maven(dir: string): Check {
  const argv = ["mvn", "--offline", "--batch-mode", "--quiet", "compile"];
  async function run(session: Session) {
    const { text } = await session.run(argv);
    // Maven prints the compiler's errors again in its summary, in another layout.
    const [beforeSummary = ""] = text.split("[ERROR] Failed to execute goal");
    return read(beforeSummary.includes("[ERROR]") ? beforeSummary : text, session);
  }
  return { tool: "maven", dir, command: argv.join(" "), run };
}

function gradle(dir: string): Check {
  const argv = ["gradle", "--offline", "--no-daemon", "--quiet", "classes"];
  return {
    tool: "gradle",
    dir,
    command: argv.join(" "),
    async run(session) {
      const caches = join(process.env.GRADLE_USER_HOME || join(homedir(), ".gradle"), "caches");
      const readable = [join(caches, "modules-2")].filter(existsSync);
      const env = {
        GRADLE_USER_HOME: `${session.workspace.scratch}/gradle`,
        ...(readable.length > 0 && { GRADLE_RO_DEP_CACHE: caches }),
      };
      return read((await session.run(argv, { env, readable })).text.replace(/^FAILURE: [\s\S]*/m, ""), session);
    },
  };
}

const newerJava: NewerSyntax = [
  ["16", /\brecord \w|instanceof \w+ \w|"""|\bcase .*->|\.toList\(/],
  ["17", /\b(sealed|permits) /],
  [
    "21",
    /\b(case|instanceof) [\w.<>]+\(|\bcase .* when |\b(getFirst|getLast|removeFirst|removeLast|reversed|clamp|ofVirtual|newVirtualThread\w+|Sequenced\w+)\b/,
  ],
  ["22", /\b_\b/],
  ["25", /^\s*(import module |void main\(|(super|this)\()|\bIO\.|class, interface, enum, or record expected/],
];

/** For sources with no build file, and so with no class path and no declared version. */
function javac(files: SnapshotFile[]): Check {
  const argv = ["javac", "-proc:none", "-encoding", "UTF-8"];
  return {
    tool: "javac",
    dir: ".",
    command: argv.join(" "),
    async run(session) {
      const version = await session.version(["javac", "-version"]);
      const list = await argumentFile(files, session);
      const { text } = await session.run([...argv, "-d", session.workspace.scratch, list]);
      return read(text, session).map((message) =>
        message.kind === "gap" ? message : unlessNewer(message, version, newerJava, session),
      );
    },
  };
}

/** With no build file the language version is unknown, and Kotlin changes too fast to guess it. */
function kotlinc(files: SnapshotFile[]): Check {
  return {
    tool: "kotlinc",
    dir: ".",
    command: "kotlinc -nowarn",
    async run(session) {
      const classes = `${session.workspace.scratch}/classes`;
      const { text } = await session.run(["kotlinc", "-nowarn", "-d", classes, await argumentFile(files, session)]);
      return read(text, session).map(asLead);
    },
  };
}

async function argumentFile(files: SnapshotFile[], session: Session): Promise<string> {
  return `@${await session.list(session.paths(files).map((path) => JSON.stringify(path)))}`;
}

function read(text: string, session: Session): Message[] {
  const remarks = Object.values(formats).flatMap((format) => remarksIn(text, format, "error", session));
  if (remarks.length === 0 && session.exitCode !== 0) throw session.failure(unbuildable);
  // The compiler repeats the line and points at it, between the message and its details.
  return remarks.map((remark) =>
    classify({ ...remark, message: remark.message.replace(/\n.*\n *\^/, "") }, session.project),
  );
}

const lacking =
  /^package \S+ does not exist|cannot access|module not found|duplicate class|unmappable character|preview feature|not supported in -source|incompatible version of Kotlin|illegal character: '\\ufeff'/i;
const unresolved = /^cannot find symbol|^unresolved reference|does not override/i;

function classify(remark: Remark, project: Project): Message {
  const { file, line, message } = remark;
  if (!file || lacking.test(message)) return asGap(remark);
  if (!unresolved.test(message)) return remark;
  const isImport = project.line(file, line).startsWith("import ");
  // Lombok writes members during the build, and silently does nothing under a compiler that it does not know.
  const usesLombok = project.text(file).includes("import lombok.");
  const mayBeGenerated = project.mayLackSource(posix.dirname(file), posix.extname(file));
  return isImport || usesLombok || mayBeGenerated ? asGap(remark) : { ...remark, cascades: true };
}
