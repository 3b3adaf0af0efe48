import { posix } from "node:path";
import { commonFormat, remarksIn } from "./messages.js";
import { manifestOf } from "./node.js";
import type { Project } from "./project.js";
import { type Session, Stop } from "./session.js";
import type { Check, Remark } from "./types.js";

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
    const rules = [...makefile.matchAll(/^([\w.-]+) *:(?!=)(.*(?:\n\t.*)*)/gm)];
    return fallback(dir, ["make", "lint"], new Map(rules.map(([, target = "", recipe = ""]) => [target, recipe])));
  });
  const npm = project.packages(/./, /^package\.json$/).flatMap(([dir]) => {
    const scripts = new Map(Object.entries(manifestOf(project, dir).scripts));
    return fallback(dir, ["npm", "run", scripts.has("check") ? "check" : "lint"], scripts);
  });
  return [...make, ...npm];
}

const fixing =
  /(^|\s)(--(fix|write|apply|auto-?correct|in-place)(?![=\w]*false)[\w-]*|(gofmt|goimports|prettier)\b.* -w|rubocop\b.* -[aA])(\s|$)/;

function fallback(dir: string, argv: string[], recipes: Map<string, string>): Check[] {
  const name = argv.at(-1) ?? "";
  if (!recipes.has(name)) return [];
  // A recipe counts with those that it calls: `run x` and `run-s x` in a script, a prerequisite in a makefile.
  const reached = new Set([name, `pre${name}`, `post${name}`]);
  for (const each of reached) {
    const calls = argv[0] === "make" ? /^.*|make\b.*|MAKE\b.*/g : /\b(run(-[sp]|-all)?|yarn|pnpm) [^&|;]*/g;
    for (const word of recipes.get(each)?.match(calls)?.join(" ").split(/\s+/) ?? []) reached.add(word);
  }
  const fixes = [...reached].some((each) => fixing.test(recipes.get(each) ?? ""));
  const command = argv.join(" ");
  const run = async (session: Session) => {
    if (fixes) throw new Stop("not-run", "It runs a tool in a fixing mode.");
    return await leadsFrom(argv, session);
  };
  return [{ tool: command, dir, command, role: "fallback", run }];
}

const bracketFormat = /^(?<file>[^\s(][^(\n]*)\((?<line>\d+),\d+\): (?<message>.+)$/gm;

async function leadsFrom(argv: string[], session: Session): Promise<Remark[]> {
  const { text, code } = await session.run(argv);
  const failure = session.failure();
  if (code !== 0 && failure.outcome === "unavailable") throw failure;
  const remarks = [commonFormat, bracketFormat].flatMap((format) => remarksIn(text, format, "lead", session));
  return remarks.filter(({ file = "" }) => session.project.text(file) !== "");
}
