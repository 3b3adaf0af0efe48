import type { Node } from "oxc-parser";
import { returnedBy } from "../javascript/callable.js";
import { memberOf, type ScriptSource } from "../javascript/source.js";
import type { Rule } from "../rule.js";
import { code, textOf } from "../source.js";

export const numbersSortedAsText: Rule = {
  id: "numbers-sorted-as-text",
  summary: "An array of numbers is sorted with no comparator",
  languages: ["javascript"],
  category: "formula",
  severity: "high",
  silent: true,
  javascript: {
    CallExpression(node, source) {
      const method = memberOf(node.callee);
      if (!method || node.arguments.length > 0 || !/^(sort|toSorted)$/.test(method.name)) return undefined;
      if (!holdsNumbers(method.object, source, 0)) return undefined;
      return {
        at: node,
        title: "Numbers are sorted as text",
        what: `${code(method.object, source)} holds numbers, and \`${method.name}\` is given no comparator.`,
        why: "The default order compares strings, so 10 comes before 9.",
        fix: "Pass `(a, b) => a - b`.",
      };
    },
  },
};

function holdsNumbers(list: Node, source: ScriptSource, depth: number): boolean {
  if (depth > 6) return false;
  const declared = source.binding(list)?.declarations[0];
  if (declared && /:\s*(readonly )?(number\[\]|(Readonly)?Array<number>)$/.test(textOf(declared, source))) return true;
  const node = source.initialValue(list);
  if (node.type === "ArrayExpression") {
    const [first] = node.elements;
    if (first?.type === "SpreadElement") return holdsNumbers(first.argument, source, depth + 1);
    if (node.elements.some((element) => element && source.string(element) !== undefined)) return false;
    return node.elements.some((element) => element && (source.number(element) ?? 0) > 9);
  }
  const method = node.type === "CallExpression" ? memberOf(node.callee) : undefined;
  if (!method || node.type !== "CallExpression") return false;
  if (method.name === "slice" || method.name === "filter") return holdsNumbers(method.object, source, depth + 1);
  const [mapper] = node.arguments;
  // A typed array sorts as numbers, and its `map` gives another.
  if (method.name !== "map" || !mapper || /(Int|Uint|Float)\d+Array/.test(source.text)) return false;
  const result = returnedBy(mapper) ?? mapper;
  return /^(Number|parseFloat|parseInt)$/.test(
    textOf(result.type === "CallExpression" ? result.callee : result, source),
  );
}
