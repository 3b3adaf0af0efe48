import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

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
    .map((address) => address.replace(/^((?:[\w-]+=)?[a-z\d+]+:\/\/)?.*@/i, "$1").replace(/[?#].*/, ""))
    .join("")
    .replace(/\s+/g, " ");
}

/** The `key = value` lines of INI files, whatever their section. Later files win, and an indented line goes on. */
export function fromFiles(paths: (string | undefined)[]): Values {
  const entries = paths.flatMap((path) => [
    ...textAt(path).matchAll(/^[ \t]*([^\s=#;[]+)[ \t]*=(.*(?:\r?\n[ \t]+[^\s=#;][^\s=]*(?:\?\S*)?[ \t]*$)*)/gm),
  ]);
  return Object.fromEntries(entries.map(([, key, value = ""]) => [key, value.trim().replace(/^(["'])(.*)\1$/, "$2")]));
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

/** Empty when it cannot be read. */
export function textAt(path: string | undefined): string {
  try {
    return path ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}
