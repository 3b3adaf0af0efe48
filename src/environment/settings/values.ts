import { homedir } from "node:os";
import { join } from "node:path";
import { textAt } from "../../sandbox/files.js";

export type Values = Record<string, string>;

/** The entries whose keys match, without credentials. A value that names a variable is left out, never expanded. */
export function pick(values: Record<string, unknown>, keys: RegExp): Values {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) => {
      const clean = keys.test(key) && typeof value === "string" ? withoutCredentials(value) : "";
      return clean && !clean.includes("${") ? [[key, clean]] : [];
    }),
  );
}

/** Takes the user, password and query out of each address in a list. A proxy may have no scheme. */
export function withoutCredentials(value: string): string {
  return value
    .trim()
    .split(/(\s+|[,|](?=[a-z+]+:\/\/|direct$|off$))/)
    .map((address) => (/^(\/|file:\/\/\/)/.test(address) ? address : withoutLogin(address).replace(/[?#].*/, "")))
    .join("")
    .replace(/\s+/g, " ");
}

/** A password may hold any character, so an `@` ends one unless it starts a folder after a plain host, as a scope does. */
function withoutLogin(address: string): string {
  const [, scheme = "", rest = ""] = /^((?:[\w-]+=)?[a-z\d+]+:\/\/)?(.*)$/is.exec(address) ?? [];
  const hasPlainHost = /^(localhost|[\w-]+\.[\w.-]+)(:\d+)?\//.test(rest);
  const loginEnd = hasPlainHost && !/[^/]@/.test(rest) ? -1 : rest.lastIndexOf("@");
  return scheme + rest.slice(loginEnd + 1);
}

/** The settings in these files, whatever their section. Later files win. */
export function fromFiles(paths: (string | undefined)[], dialect: Dialect): Values {
  return Object.fromEntries(paths.flatMap((path) => readIni(textAt(path), dialect)));
}

/** pip takes `:` for `=`, and an indented line goes on. npm has quotes, and comments after a value. Go has neither. */
export type Dialect = "pip" | "npm" | "go";

export function readIni(text: string, dialect: Dialect): [key: string, value: string][] {
  const entries: [string, string][] = [];
  let keyIndent = Number.POSITIVE_INFINITY;
  for (const line of text.split(/\r?\n/)) {
    const content = line.trim();
    if (/^([#;]|$)/.test(content)) continue;
    const indent = line.length - line.trimStart().length;
    const last = entries.at(-1);
    if (dialect === "pip" && last && indent > keyIndent) {
      last[1] += last[1] ? `\n${content}` : content;
      continue;
    }
    const at = content.startsWith("[") ? -1 : content.search(dialect === "pip" ? /[=:]/ : /=/);
    keyIndent = at > 0 ? indent : Number.POSITIVE_INFINITY;
    const value = content.slice(at + 1).trim();
    if (at > 0) entries.push([content.slice(0, at).trim(), dialect === "npm" ? npmValue(value) : value]);
  }
  return entries;
}

function npmValue(value: string): string {
  const quoted = /^(["'])(.*)\1$/.exec(value)?.[2];
  // A `#` inside a password must not leave the start of the login behind as an address.
  return quoted ?? withoutCredentials(value.split(/\s[;#]/, 1)[0] ?? "").replace(/[;#].*/, "");
}

/** The variables with this prefix, in either case, named as they would be in a file. */
export function fromEnvironment(prefix: string): Values {
  return Object.fromEntries(
    Object.entries(process.env)
      .filter(([name, value]) => value && name.toLowerCase().startsWith(prefix))
      .map(([name, value = ""]) => [name.slice(prefix.length).toLowerCase().replaceAll("_", "-"), value]),
  );
}

export function xdgConfig(path: string): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), path);
}
