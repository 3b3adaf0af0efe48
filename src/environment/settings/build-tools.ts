import { homedir } from "node:os";
import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { pick, textAt } from "./values.js";

type Table = Record<string, unknown>;

/** Cargo's source replacements, registries and proxy, as a config.toml. */
export function cargoSettings(): { config: string; certificates?: string } {
  const home = process.env.CARGO_HOME || join(homedir(), ".cargo");
  const config = orEmpty(() => parse(textAt(join(home, "config.toml")) || textAt(join(home, "config"))));
  const each = (tables: unknown, keys: RegExp) =>
    Object.fromEntries(Object.entries(tableOf(tables)).map(([name, table]) => [name, pick(tableOf(table), keys)]));
  const { cainfo, ...http } = pick(tableOf(config.http), /^(proxy|cainfo)$/);
  const carried = {
    source: each(config.source, /^(replace-with|registry)$/),
    registries: each(config.registries, /^index$/),
    http,
  };
  return { config: stringify(carried), certificates: cainfo };
}

/** Maven's mirrors and proxies, as a settings.xml. */
export async function mavenSettings(): Promise<string> {
  const text = textAt(join(homedir(), ".m2/settings.xml"));
  if (!text) return "<settings/>\n";
  const { XMLBuilder, XMLParser } = await import("fast-xml-parser");
  const settings = tableOf(orEmpty(() => new XMLParser({ parseTagValue: false }).parse(text)).settings);
  const each = (list: unknown, keys: RegExp) => [list ?? []].flat().map((entry) => pick(tableOf(entry), keys));
  const mirror = each(tableOf(settings.mirrors).mirror, /^(id|url|mirrorOf)$/).filter(({ url }) => url);
  const proxy = each(tableOf(settings.proxies).proxy, /^(id|active|protocol|host|port|nonProxyHosts)$/).filter(
    ({ host }) => host,
  );
  return new XMLBuilder().build({ settings: { mirrors: { mirror }, proxies: { proxy } } });
}

function tableOf(value: unknown): Table {
  return typeof value === "object" && value !== null ? (value as Table) : {};
}

/** A file that its own tool could not read either has nothing to carry over. */
function orEmpty(read: () => Table): Table {
  try {
    return read();
  } catch {
    return {};
  }
}
