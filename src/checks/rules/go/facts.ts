import { groupBy } from "../../../contract/lists.js";
import { lineFinder } from "../../../graph/lines.js";
import { type Callable, type CallFact, type Facts, newTable, spanOf } from "../facts.js";
import { type Invocation, nameOf } from "../source.js";
import { stringsOf } from "../strings.js";
import { field, fieldText, type TreeSource } from "../tree.js";
import { paramNames } from "./source.js";

/** Go's compiler already checks names and counts, so the facts hold only what it cannot judge. */
export function goFacts(source: TreeSource): Facts {
  const functions = [...source.all("function_declaration"), ...source.all("method_declaration")];
  const lineOf = lineFinder(source.text);
  const calls = source.all("call_expression").map((node) => {
    const call = source.invocation(node) as Invocation;
    return { ...call, name: nameOf(call.callee, source), line: lineOf(call.callee.end - 1) };
  });
  // The graph knows a call by its line and name, so two that share those cannot be told apart.
  const namesakes = groupBy(calls, ({ line, name }) => `${line} ${name}`);
  return {
    definitions: functions.map(
      (node): Callable => ({
        kind: "function",
        name: fieldText(node, "name", source),
        start: node.start,
        end: node.end,
        line: lineOf(node.start),
        params: paramNames(field(node, "parameters"), source).map((name) => ({ name })),
        rest: false,
        result: "value",
      }),
    ),
    module: { format: "go", exports: newTable(), stars: [], open: true },
    calls: [...namesakes.values()].flatMap(([call, other]): CallFact[] => {
      if (!call?.name || other) return [];
      const args = call.args.map((arg) => ({ name: nameOf(arg, source) }));
      const isTelling = args.filter(({ name }) => name).length > 1;
      return isTelling ? [{ callee: call.name, at: spanOf(call.node), line: call.line, args, use: "other" }] : [];
    }),
    uses: [],
    requires: [],
    assigned: [],
    patched: [],
    defined: [],
    strings: stringsOf(source),
  };
}
