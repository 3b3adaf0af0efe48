import type { Node, QueryMatch } from "web-tree-sitter";
import type { FileFacts } from "../language.js";
import { Definitions } from "./definitions.js";
import type { Dialect } from "./dialect.js";
import type { Detail } from "./facts.js";
import { definitionKinds, inSourceOrder, type Match } from "./match.js";
import { References } from "./references.js";
import { Scope } from "./scope.js";
import { Variables } from "./variables.js";

/** Turns the matches of a dialect's query into a file's facts. */
export function extractFacts(dialect: Dialect, text: string, root: Node, matches: QueryMatch[]): FileFacts<Detail> {
  const detail: Detail = { definitions: [], imports: [], calls: [], exports: dialect.syntax.exports?.(root, text) };
  const definitions = new Definitions(dialect, detail, text);
  const variables = new Variables(dialect, detail, definitions);
  const file = new Scope({ dialect, definitions: detail.definitions, depth: 0 }, Infinity);
  const pending: [Match, Scope][] = [];
  let scope = file;
  for (const match of inSourceOrder(matches)) {
    const { what, node } = match;
    while (scope.parent && (scope.end <= node.startIndex || what === "package")) scope = scope.parent;
    if (what === "scope") scope = scope.open(node.endIndex);
    else if (what === "scope.closed") scope = scope.openClosure(node.endIndex);
    else if (what === "captured") scope.capture(node.text);
    else if (Object.hasOwn(definitionKinds, what)) scope = definitions.define(match, scope);
    else if (/^(?:local|field|assigned)/.test(what)) variables.bind(match, node, scope);
    else pending.push([match, scope]);
  }

  // Expressions are read last, when every local that could shadow a name is known.
  variables.readValues(file);
  const references = new References(dialect, detail);
  for (const [match, where] of pending) references.refer(match, where);
  return { symbols: definitions.symbols, detail };
}
