import { type Callable, type CallFact, type Facts, newTable, spanOf } from "../facts.js";
import { type Invocation, nameOf } from "../source.js";
import { stringsOf } from "../strings.js";
import { field, fieldText, type TreeSource } from "../tree.js";
import { paramNames } from "./source.js";

/** Go's compiler already checks names and counts, so the facts hold only what it cannot judge. */
export function goFacts(source: TreeSource): Facts {
  const functions = [...source.all("function_declaration"), ...source.all("method_declaration")];
  return {
    definitions: functions.map(
      (node): Callable => ({
        kind: "function",
        name: fieldText(node, "name", source),
        start: node.start,
        params: paramNames(field(node, "parameters"), source).map((name) => ({ name })),
        rest: false,
        result: "value",
      }),
    ),
    module: { format: "go", exports: newTable(), stars: [], open: true },
    calls: source.all("call_expression").flatMap((node): CallFact[] => {
      const call = source.invocation(node) as Invocation;
      const callee = nameOf(call.callee, source);
      const args = call.args.map((arg) => ({ name: nameOf(arg, source) }));
      return callee && args.filter(({ name }) => name).length > 1
        ? [{ callee, at: spanOf(node), args, use: "other" }]
        : [];
    }),
    uses: [],
    requires: [],
    assigned: [],
    patched: [],
    defined: [],
    strings: stringsOf(source),
  };
}
