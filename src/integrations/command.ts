import { z } from "zod";
import { quoteForShell } from "../audit/desk.js";

const names = ["host", "scenario", "concurrency", "results"] as const;
type Name = (typeof names)[number];
export type Values = Partial<Record<Name, string>>;

const placeholder = new RegExp(`\\{(${names.join("|")})\\}`, "g");
const variableOf = (name: string): string => `REDHANDED_${name.toUpperCase()}`;

/** A list of arguments with `{placeholders}`, or shell text, which gets the same values only as variables. */
export const commandSchema = z
  .union([z.array(z.string()), z.string()], "must be a list of arguments, or shell text")
  .refine((command) => [command].flat()[0]?.trim(), { message: "must not be empty", abort: true })
  .refine((command) => typeof command !== "string" || command.search(placeholder) < 0, {
    message: 'ids are never pasted into shell text: give a list of arguments, or use "$REDHANDED_HOST" and the like',
    abort: true,
  })
  .refine((command) => typeof command === "string" || !pastesIntoScript(command), {
    message: 'ids are never pasted into a script: use "$REDHANDED_HOST" and the like there',
    abort: true,
  });
export type ProfileCommand = z.output<typeof commandSchema>;

function pastesIntoScript(argv: string[]): boolean {
  const shell = argv.findIndex((word) => /(^|\/)(ba|da|z|k)?sh$/.test(word));
  const flag = argv.findIndex((word, index) => index > shell && /^-[A-Za-z]*c[A-Za-z]*$/.test(word));
  // The script is the first word after it that is neither an option nor the value of `-o`.
  const script = argv.find(
    (word, index) => index > flag && !/^[-+]/.test(word) && !/^[-+]\w*[oO]$/.test(argv[index - 1] ?? ""),
  );
  return shell >= 0 && flag >= 0 && (script ?? "").search(placeholder) >= 0;
}

const interpreter = /(^|\/)(node|npx|npm|bun|deno|tsx|python[\d.]*|ruby|perl|php|ash|fish|pwsh)$/;

/** A bare placeholder is no script: a runner has options such as `-p` and `-e` too. */
function inlineScriptsOf(argv: string[]): string[] {
  const start = argv.findIndex((word) => interpreter.test(word));
  if (start < 0) return [];
  const opensScript = (word = ""): boolean => /^(-[a-zA-Z]?[cepr]|--(eval|print|call|command)|eval)$/.test(word);
  return argv
    .filter((word, index) => index > start && (opensScript(argv[index - 1]) || opensScript(word.split("=")[0])))
    .filter((word) => !/^\{\w+\}$/.test(word));
}

export function mentions(command: ProfileCommand, name: Name): boolean {
  return [command].flat().some((word) => word.includes(`{${name}}`) || word.includes(variableOf(name)));
}

/** Undefined where an id would be taken for an option, or for code in an interpreter's inline script. */
export function invocationOf(
  command: ProfileCommand,
  values: Values,
): { argv: string[]; env: Record<string, string> } | undefined {
  const env = Object.fromEntries(Object.entries(values).map(([name, value]) => [variableOf(name), value]));
  if (Object.values(values).some((value) => value.includes("\0"))) return undefined;
  if (typeof command === "string") return { argv: ["sh", "-c", command], env };
  const pasted = (["host", "scenario"] as const).filter((name) =>
    inlineScriptsOf(command).some((script) => script.includes(`{${name}}`)),
  );
  if (pasted.some((name) => /[^\p{L}\p{N} _@%+=:,./-]/u.test(values[name] ?? ""))) return undefined;
  const argv = command.map((word) => word.replace(placeholder, (whole, name: Name) => values[name] ?? whole));
  return argv.some((word, index) => word.startsWith("-") && !command[index]?.startsWith("-"))
    ? undefined
    : { argv, env };
}

/** The command as a line that a person can paste into a shell. */
export function commandLine(command: ProfileCommand, values: Values): string | undefined {
  const invocation = invocationOf(command, values);
  if (!invocation) return undefined;
  const used = Object.entries(invocation.env).filter(([name]) => [command].flat().join(" ").includes(name));
  const assignments = used.map(([name, value]) => `${name}=${quoteForShell(value)}`);
  return [...assignments, ...invocation.argv.map(quoteForShell)].join(" ");
}
