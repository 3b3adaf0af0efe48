import type { Node, QueryMatch } from "web-tree-sitter";
import type { SymbolKind } from "../../types.js";
import type { Definition } from "./facts.js";

/** One match: the capture that says what it is, and the others by name. */
export interface Match {
  what: string;
  node: Node;
  parts: Partial<Record<Part, Node>>;
}

const partNames = ["name", "type", "value", "unwrapped", "after", "arguments", "whole"] as const;
type Part = (typeof partNames)[number];
const isPart = new Set<string>(partNames);

export const definitionKinds: Record<string, [Definition["role"], SymbolKind?]> = {
  function: ["function", "function"],
  constructor: ["function", "method"] as [Definition["role"], SymbolKind],
  class: ["type", "class"],
  interface: ["type", "interface"],
  enum: ["type", "enum"],
  module: ["type", "module"],
  alias: ["alias", "type"],
  namespace: ["namespace", "module"],
  package: ["namespace"],
  extension: ["extension"],
};

/** Whatever opens a scope comes before all that is inside it. */
export function inSourceOrder(queryMatches: QueryMatch[]): Match[] {
  const matches: Match[] = [];
  for (const { captures } of queryMatches) {
    const parts: Match["parts"] = {};
    for (const { name, node } of captures) {
      if (isPart.has(name)) parts[name as Part] = node;
      else if (!name.startsWith("_")) matches.push({ what: name, node, parts });
    }
  }
  const opens = ({ what }: Match) => Number(what.startsWith("scope") || Object.hasOwn(definitionKinds, what));
  return matches.sort(
    (a, b) => a.node.startIndex - b.node.startIndex || opens(b) - opens(a) || b.node.endIndex - a.node.endIndex,
  );
}
