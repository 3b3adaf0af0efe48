import { parse } from "smol-toml";

export type Table = Record<string, unknown>;

/** Empty for text that is not TOML: the tool that it belongs to will say what is wrong with it. */
export function tomlOf(text: string): Table {
  try {
    return parse(text);
  } catch {
    return {};
  }
}

/** The table that these keys lead to, or an empty one. */
export function tableAt(value: unknown, ...keys: string[]): Table {
  const found = keys.reduce((table, key) => tableAt(table)[key], value);
  return typeof found === "object" && found !== null && !Array.isArray(found) ? (found as Table) : {};
}

export function stringsIn(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}
