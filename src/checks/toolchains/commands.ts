import { posix } from "node:path";
import { addTo } from "../../graph/collections.js";
import { asGap, commonFormat, remarksIn } from "./messages.js";
import { manifestOf } from "./node.js";
import type { Project } from "./project.js";
import { type Session, Stop } from "./session.js";
import type { Check, Message } from "./types.js";

export interface ConfiguredCheck {
  name: string;
  /** A shell command. */
  command: string;
  dir?: string;
}

/** We cannot tell a compiler's error from a missing dependency in an unknown tool's output, so it gives leads. */
export function configuredCheck({ name, command, dir = "." }: ConfiguredCheck): Check {
  return {
    tool: name,
    dir: posix.join(dir.replaceAll("\\", "/"), ".").replace(/\/$/, ""),
    command,
    run: (session) => leadsFrom(["sh", "-c", command], session),
  };
}

/** The project's own `make lint` and `npm run check`, or else `npm run lint`. */
export function fallbackChecks(project: Project): Check[] {
  const make = project.packages(/./, /^(GNUm|[Mm])akefile$/).flatMap(([dir]) => {
    const makefile = ["GNUmakefile", "makefile", "Makefile"].map((name) => project.text(dir, name)).find(Boolean) ?? "";
    return fallback(dir, ["make", "lint"], recipesIn(makefile));
  });
  const npm = project.packages(/./, /^package\.json$/).flatMap(([dir]) => {
    const scripts = new Map(Object.entries(manifestOf(project, dir).scripts));
    return fallback(dir, ["npm", "run", scripts.has("check") ? "check" : "lint"], scripts);
  });
  return [...make, ...npm];
}

/** Each target's prerequisites on the first line, and then its recipe. A target may have several rules. */
function recipesIn(makefile: string): Map<string, string> {
  const rules = new Map<string, string[]>();
  const recipes = new Map<string, string[]>();
  let targets: string[] = [];
  for (const line of makefile.replaceAll("\\\n", " ").split("\n")) {
    const [, names, prerequisites = ""] = /^([\w.-][\w./ -]*)::?(?![:=])(.*)/.exec(line) ?? [];
    if (names) targets = names.trim().split(/ +/, mostTargetsOfRule);
    for (const target of targets) {
      if (names) addTo(rules, target, prerequisites);
      else if (line.startsWith("\t")) addTo(recipes, target, line);
    }
  }
  return new Map(
    [...rules].map(([target, lists]) => [target, [lists.join(" "), ...(recipes.get(target) ?? [])].join("\n")]),
  );
}

const mostTargetsOfRule = 20;
const fixing =
  /(?<![\w-])--(fix|write|apply|auto-?correct|in-place)\b(?![\w-]{0,30}=false)|\b((gofmt|goimports|prettier)\b.{0,500} -w|rubocop\b.{0,500} -[aA])(?![\w-])/;

function fallback(dir: string, argv: string[], recipes: Map<string, string>): Check[] {
  const name = argv.at(-1) ?? "";
  if (!recipes.has(name)) return [];
  const fixes = [...reachedFrom(name, recipes, argv[0] === "make")].some((each) =>
    fixing.test(recipes.get(each) ?? ""),
  );
  const command = argv.join(" ");
  const run = async (session: Session) => {
    if (fixes) throw new Stop("not-run", "It runs a tool in a fixing mode.");
    return await leadsFrom(argv, session);
  };
  return [{ tool: command, dir, command, role: "fallback", run }];
}

/** A recipe counts with those that it calls: `run x` and `run-s x:*` in a script, a prerequisite in a makefile. */
function reachedFrom(name: string, recipes: Map<string, string>, isMake: boolean): Set<string> {
  const calls = isMake ? /^.*|make\b.*|MAKE\b.*/g : /\b(run(-[sp]|-all)?|yarn|pnpm|concurrently) [^&|;]*/g;
  const reached = new Set([name]);
  for (const each of reached) {
    const recipe = recipes.get(each);
    if (recipe === undefined) {
      const prefix = !isMake && /^(.*?)[*{]/.exec(each)?.[1];
      for (const other of prefix ? recipes.keys() : []) if (other.startsWith(prefix as string)) reached.add(other);
      continue;
    }
    if (!isMake) reached.add(`pre${each}`).add(`post${each}`);
    const words = (recipe.match(calls) ?? []).flatMap((call) => call.split(/[\s"';()]+/));
    for (const word of words) reached.add(word.replace(/^p?npm:/, ""));
  }
  return reached;
}

const missingImport = /cannot find module|no module named|cannot load such file|: No such file or directory/i;
const bracketFormat = /^(?<file>[^\s(][^(\n]*)\((?<line>\d+),\d+\): (?<message>.+)$/gm;

async function leadsFrom(argv: string[], session: Session): Promise<Message[]> {
  const { text } = await session.run(argv);
  return [commonFormat, bracketFormat]
    .flatMap((format) => remarksIn(text, format, "lead", session))
    .filter(({ file = "" }) => session.project.has(file))
    .map((remark) => (missingImport.test(remark.message) ? asGap(remark) : remark));
}
