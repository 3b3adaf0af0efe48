import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { type Config, configFile, configSchema } from "../contract/config.js";
import { UsageError } from "../contract/errors.js";
import type { Emit } from "../contract/events.js";
import { validate } from "../contract/options.js";
import { readJsonFile } from "./json-file.js";
import { safeRelativePath } from "./paths.js";

/** Choices that belong to the user alone. */
const untrustedKey =
  /^(agents?|agent-?command|command|roles|models?|effort|base-?url|endpoint|api-?key\w*|unsandboxed|research)$/i;

/** Reads the repository's `redhanded.config.json`, or gives the defaults. */
export function loadConfig(root: string, emit?: Emit): Config {
  const written = readJsonFile(join(root, configFile)) ?? {};
  const isObject = typeof written === "object" && !Array.isArray(written);
  const ignored = isObject ? Object.keys(written).filter((key) => untrustedKey.test(key)) : [];
  if (ignored.length > 0) {
    const message = `${configFile} may not set ${ignored.join(", ")}, so that was ignored. Use a flag or your own config.`;
    emit?.({ type: "notice", level: "warning", message });
  }
  const allowed = isObject
    ? Object.fromEntries(Object.entries(written).filter(([key]) => !ignored.includes(key)))
    : written;
  const config = validate(configSchema, allowed, configFile, "Correct it; docs/configuration.md lists every key.");
  return {
    ...config,
    report: config.report && pathInside(root, config.report, "report"),
    catalogs: config.catalogs.map((path) => pathInside(root, path, "catalogs")),
  };
}

function pathInside(root: string, path: string, key: string): string {
  const safe = safeRelativePath(path);
  if (safe && !leavesThroughLink(root, join(root, safe))) return safe;
  throw new UsageError(
    `"${key}" in ${configFile} names ${path}, which is outside the repository.`,
    "Give a path inside it. Only a flag or your own config can name one outside.",
  );
}

function leavesThroughLink(root: string, path: string): boolean {
  if (!existsSync(path)) return leavesThroughLink(root, dirname(path));
  const fromRoot = relative(root, realpathSync(path));
  return isAbsolute(fromRoot) || ["..", ".git"].includes(fromRoot.split(sep)[0] ?? "");
}
