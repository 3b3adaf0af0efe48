import type { Scene } from "../audit/scene.js";
import { fenceFor } from "./fence.js";
import { type CellId, hostsOf } from "./matrix/types.js";
import type { Profile } from "./profile.js";

/** The files that can make these hosts fail: their own, then those that the graph says they import. */
export function leadsOf({ snapshot, graph }: Scene, profile: Profile, hosts: string[]): string[] {
  const standing = fenceFor(profile, hosts);
  const reached = new Set(snapshot.files.map(({ path }) => path).filter((path) => standing(path) === "allowed"));
  for (const file of reached) for (const { target } of graph.imports(file)) reached.add(target);
  return [...reached];
}

/** The files that every host of a cluster reaches. With several hosts, that leaves the shared ones. */
export function commonLeads(leadsByHost: (host: string) => Set<string>, cells: CellId[]): string[] {
  const [first = [], ...others] = hostsOf(cells).map(leadsByHost);
  return [...first].filter((file) => others.every((leads) => leads.has(file)));
}
