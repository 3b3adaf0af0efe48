// Reads a repository's manifests, which may be damaged or of any shape. The parsers are loaded on first use.
import { createRequire } from "node:module";

export type Settings = Record<string, unknown>;

const load = createRequire(import.meta.url);

/** Comments and trailing commas are allowed, and of a damaged file the readable part is used. */
export function readJsonc(text: string): Settings {
  const { parse }: typeof import("jsonc-parser") = load("jsonc-parser");
  return orEmpty(() => parse(text));
}

export function readToml(text: string): Settings {
  const { parse }: typeof import("smol-toml") = load("smol-toml");
  return orEmpty(() => parse(text));
}

export function objectOf(value: unknown): Settings {
  return typeof value === "object" && value !== null ? (value as Settings) : {};
}

export function listOf(value: unknown): unknown[] {
  return value === undefined ? [] : [value].flat();
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** The strings of a setting that is one string or a list of them. */
export function textsOf(value: unknown): string[] {
  return listOf(value).filter((each) => typeof each === "string");
}

/** A file that does not parse, or is nested too deeply to, says nothing. */
function orEmpty(parse: () => unknown): Settings {
  try {
    return objectOf(parse());
  } catch {
    return {};
  }
}
