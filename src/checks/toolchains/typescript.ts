import { posix } from "node:path";
import { listOf, readJsonc, textOf } from "../../graph/settings.js";
import { asGap, asLead, isOlder, remarksIn } from "./messages.js";
import { manifestOf } from "./node.js";
import { foldersAbove, isOwnCode, type Project } from "./project.js";
import type { Session } from "./session.js";
import type { Gap, Message, Remark, Toolchain } from "./types.js";

export const typescript: Toolchain = {
  programs: [],
  detect(project) {
    const packages = project.packages(/\.[cm]?[jt]sx?$/, /^tsconfig\.json$/);
    const holders = new Set(packages.flatMap(([dir]) => foldersAbove(dir)));
    return packages.map(([dir]) => {
      const { include, files: listed, references } = readJsonc(project.text(dir, "tsconfig.json"));
      // With references, only a build checks anything. What it emits stays in the copy.
      const mode = listOf(references ?? []).length > 0 ? ["--build", "--force"] : ["--noEmit"];
      const argv = ["tsc", ...mode, "--pretty", "false"];
      const isOnlyBase = holders.has(dir) && !(include ?? listed ?? references);
      return {
        tool: "tsc",
        dir,
        command: argv.join(" "),
        async run(session) {
          const declared = declaredFor(project, dir);
          const gaps = await installationGaps(declared, session);
          const isInstalled = (await session.workspace.which("tsc", dir))?.startsWith(`${session.workspace.root}/`);
          const isAdopted = !isOnlyBase && (isInstalled || declared.has("typescript"));
          const isOwn = (file: string) => isOwnCode(file) && homeOf(file, project) === dir;
          const messages = remarksIn((await session.run(argv)).text, diagnostic, "error", session)
            // A file under a nearer tsconfig.json is judged by that one.
            .map((remark) =>
              isSource(remark) && !isOwn(remark.file ?? "")
                ? { ...remark, file: undefined }
                : classify(remark, declared, project),
            );
          if (messages.length === 0) return [];
          return [...gaps, ...(isAdopted ? messages : messages.map(asLead))];
        },
      };
    });
  },
};

const diagnostic = /^(?:(?<file>\S.*?)\((?<line>\d+),\d+\): )?error (?<code>TS\d+): (?<message>.*(?:\n {2}.*){0,50})/gm;
const codes = (list: string) => new Set(list.split(" ").map((code) => `TS${code}`));
const unresolvedModule = codes("2307 2732 2792 2882 6053");
/** Missing declarations, runtime helpers or built output. */
const lacksTypes = codes("2318 2354 2503 2580 2581 2582 2591 2592 2593 2664 2688 2867 2868 2875 6305 7016 7026");
const unknownName = codes("2304 2552");
/** What an import that has become `any` causes in other files. */
const followsAny = codes("2305 2339 2347 2571 2578 2614 2694 2724 7006 7019 7031 7053 18046");
/** Unused code and the like: the project's build rejects it, but it does no harm. */
const tidiness = codes("2578 6133 6138 6192 6196 6198 6199 6205 7027 7028");

function homeOf(file: string, project: Project): string | undefined {
  return foldersAbove(file).find((dir) => project.has(posix.join(dir, "tsconfig.json")));
}

function isSource({ file = "" }: Remark): boolean {
  return file !== "" && !file.endsWith(".json") && !file.includes("node_modules/");
}

function classify(remark: Remark, declared: Map<string, string>, project: Project): Message {
  const { file = "", code = "" } = remark;
  if (!isSource(remark) || lacksTypes.has(code)) return asGap(remark);
  if (unresolvedModule.has(code)) return isMisspeltImport(remark, project) ? remark : asGap(remark);
  if (unknownName.has(code)) {
    const mayBeGlobal = [homeOf(file, project) ?? ".", posix.dirname(file)].some((dir) =>
      project.mayLackSource(dir, ".d.ts"),
    );
    return mayBeGlobal ? asGap(remark) : { ...remark, cascades: true };
  }
  // These frameworks' files are checked by a tool of their own, and plain tsc misreads the project.
  const hasOwnChecker = ["vue-tsc", "svelte-check", "astro"].some((name) => declared.has(name));
  return { ...remark, cascades: followsAny.has(code), kind: tidiness.has(code) || hasOwnChecker ? "lead" : "error" };
}

/** True only for a relative path to code that no checkout could have. */
function isMisspeltImport({ file = "", message }: Remark, project: Project): boolean {
  const specifier = /'(\.\.?\/[^']*)'/.exec(message)?.[1];
  if (
    !specifier ||
    /\.(?![cm]?[jt]sx?$)(css|s[ac]ss|less|svg|png|jpe?g|gif|webp|json|vue|svelte|astro|wasm|mdx?|html)$|\?|gen(erated)?\b|\/[$+]types/.test(
      specifier,
    )
  ) {
    return false;
  }
  const target = posix.join(posix.dirname(file), specifier);
  const stem = target.replace(/\.[cm]?[jt]sx?$/, "");
  const candidates = [target, `${stem}.ts`, `${stem}.tsx`, `${stem}/index.ts`, `${stem}.d.ts`];
  return !candidates.some((path) => project.mayLack(path) || project.text(path) !== "");
}

/** The dependencies of the packages that hold `dir`, with the nearest one's range for each. */
function declaredFor(project: Project, dir: string): Map<string, string> {
  const manifests = [dir, ...foldersAbove(dir)].reverse().map((folder) => manifestOf(project, folder));
  return new Map(
    manifests.flatMap(({ dependencies, devDependencies }) => Object.entries({ ...dependencies, ...devDependencies })),
  );
}

/** Faults of an installation that cause errors which look real: absent global types, or the wrong release. */
async function installationGaps(declared: Map<string, string>, session: Session): Promise<Gap[]> {
  const gaps: Gap[] = [];
  const compiler = await session.version(["tsc", "--version"]);
  for (const [name, range] of declared) {
    const version = name === "typescript" ? compiler : await installedVersion(name, session);
    const wanted = /^[~^]?(\d+(?:\.\d+)?)[\w.-]*$/.exec(range)?.[1];
    if (!version && name.startsWith("@types/")) gaps.push({ kind: "gap", message: `${name} is not installed.` });
    if (!version || !wanted) continue;
    if (isOlder(version, wanted) || Number.parseInt(version, 10) !== Number.parseInt(wanted, 10)) {
      gaps.push({ kind: "gap", message: `${name} ${version} is installed, and the project asks for ${range}.` });
    }
  }
  return gaps;
}

async function installedVersion(name: string, { dir, workspace }: Session): Promise<string | undefined> {
  for (const folder of [dir, ...foldersAbove(dir)]) {
    const manifest = await workspace.read(posix.join(folder, "node_modules", name, "package.json"));
    if (manifest) return textOf(readJsonc(manifest.toString()).version);
  }
  return undefined;
}
