import { homedir } from "node:os";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { textAt } from "../../sandbox/files.js";
import { type Table, tableAt, tomlOf } from "../toml.js";
import { pick, type Values } from "./values.js";

/** Cargo's source replacements, registries and proxy, as a config.toml. */
export function cargoSettings(): { config: string; certificates?: string } {
  const home = process.env.CARGO_HOME || join(homedir(), ".cargo");
  const config = tomlOf(textAt(join(home, "config.toml")) || textAt(join(home, "config")));
  const each = (tables: unknown, keys: RegExp) =>
    Object.fromEntries(Object.entries(tableAt(tables)).map(([name, table]) => [name, pick(tableAt(table), keys)]));
  const { cainfo, ...http } = pick(tableAt(config.http), /^(proxy|cainfo)$/);
  const registries = each(config.registries, /^index$/);
  const sources = each(config.source, /^(replace-with|registry)$/);
  const usable = Object.entries(sources).filter(([name]) => leadsToIndex(name, sources, registries));
  return { config: stringify({ source: Object.fromEntries(usable), registries, http }), certificates: cainfo };
}

/** A source that is a folder or a git checkout does not carry over, and Cargo refuses a replacement that names one. */
function leadsToIndex(name: string, sources: Record<string, Values>, registries: Record<string, Values>): boolean {
  const chain = new Set([name]);
  for (const link of chain) {
    const next = sources[link]?.["replace-with"];
    if (!next) return Boolean(sources[link]?.registry ?? registries[link]?.index);
    chain.add(next);
  }
  return false;
}

/** Maven's mirrors and proxies, as a settings.xml. */
export async function mavenSettings(): Promise<string> {
  const text = textAt(join(homedir(), ".m2/settings.xml"));
  if (!text) return "<settings/>\n";
  const { XMLBuilder, XMLParser } = await import("fast-xml-parser");
  const settings = tableAt(orEmpty(() => new XMLParser({ parseTagValue: false }).parse(text)).settings);
  const each = (list: unknown, keys: RegExp) => [list ?? []].flat().map((entry) => pick(tableAt(entry), keys));
  const mirror = each(tableAt(settings.mirrors).mirror, /^(id|url|mirrorOf)$/).filter(({ url }) => url);
  const proxy = each(tableAt(settings.proxies).proxy, /^(id|active|protocol|host|port|nonProxyHosts)$/).filter(
    ({ host }) => host,
  );
  return new XMLBuilder().build({ settings: { mirrors: { mirror }, proxies: { proxy } } });
}

/** A file that its own tool could not read either has nothing to carry over. */
function orEmpty(read: () => Table): Table {
  try {
    return read();
  } catch {
    return {};
  }
}
