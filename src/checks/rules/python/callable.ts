import type { Callable, Param } from "../facts.js";
import { textOf, within } from "../source.js";
import { field, fieldText, type TreeNode, type TreeSource } from "../tree.js";
import { paramName } from "./scopes.js";
import { docstringOf, scopeOf } from "./source.js";

/** `bound` is true for a method, whose first parameter is filled by Python. */
export function callableOf(node: TreeNode, bound: boolean, source: TreeSource): Callable {
  const statements = (field(node, "body")?.children ?? []).slice(docstringOf(node) ? 1 : 0);
  const own = (type: string) => within(source.all(type), node).filter((each) => scopeOf(each) === node);
  const generator = own("yield").length > 0;
  const stub =
    statements.length <= 1 &&
    /^(pass|\.\.\.|raise\b.*|return( None)?|)$/s.test(statements[0] ? textOf(statements[0], source) : "");
  const open = generator || stub || statements.at(-1)?.type === "raise_statement";
  const { params, rest, anyKeyword } = paramsOf(node, source);
  const name = fieldText(node, "name", source);
  const owner = name === "__init__" ? fieldText(scopeOf(node), "name", source) : "";
  return {
    kind: "function",
    name: owner || name,
    start: node.start,
    end: node.end,
    params: bound && params[0]?.only !== "keyword" ? params.slice(1) : params,
    rest,
    anyKeyword,
    constructs: owner !== "" || undefined,
    async: (source.text.startsWith("async", node.start) && !generator) || undefined,
    stub: stub || undefined,
    result: open ? "value" : resultOf(own("return_statement")),
  };
}

export function paramsOf(node: TreeNode, source: TreeSource): Pick<Callable, "params" | "rest" | "anyKeyword"> {
  const params: Param[] = [];
  let [rest, anyKeyword, keywordsOnly] = [false, false, false];
  for (const param of field(node, "parameters")?.children ?? []) {
    const { type } = param.type === "typed_parameter" ? (param.children[0] as TreeNode) : param;
    if (type === "positional_separator") for (const earlier of params) earlier.only = "position";
    else if (type === "keyword_separator") keywordsOnly = true;
    else if (type === "list_splat_pattern") [rest, keywordsOnly] = [true, true];
    else if (type === "dictionary_splat_pattern") anyKeyword = true;
    else {
      const name = textOf(paramName(param) ?? param, source);
      params.push({
        name,
        optional: type.includes("default") || undefined,
        only: keywordsOnly ? "keyword" : undefined,
      });
    }
  }
  return { params, rest, anyKeyword };
}

function resultOf(returns: TreeNode[]): Callable["result"] {
  const values = returns.flatMap(({ children }) => children);
  if (values.length === 0) return "nothing";
  const [first, ...others] = values.map(tupleLength);
  return first !== undefined && others.every((length) => length === first) ? first : "value";
}

/** Of a tuple that is written out, as a value or as a target. */
export function tupleLength({ type, children }: TreeNode): number | undefined {
  const isTuple = /^(expression_list|tuple|pattern_list|tuple_pattern|list_pattern)$/.test(type);
  return isTuple && children.length > 1 && !children.some((child) => child.type.includes("splat"))
    ? children.length
    : undefined;
}
