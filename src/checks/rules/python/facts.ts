import {
  type CallFact,
  distinctUses,
  extend,
  type Facts,
  instanceStep,
  newTable,
  type Reference,
  spanOf,
  type Use,
} from "../facts.js";
import { enclosing, type Invocation, nameOf, textOf } from "../source.js";
import { stringsOf } from "../strings.js";
import { field, fields, fieldText, type TreeNode, type TreeSource } from "../tree.js";
import { tupleLength } from "./callable.js";
import { definitionsOf, isWritten } from "./definitions.js";
import { scopesOf } from "./scopes.js";
import { isCondition, scopeOf } from "./source.js";

/** Ways in which a module gets names that no statement of it binds. */
const makesNames =
  /\b(globals|vars|locals)\(\)|sys\.modules\[|\bexec\(|^def __getattr__|\b__path__\b|global_enum|\._convert_\(|[(,]\s*__name__\s*,/m;

export function pythonFacts(source: TreeSource): Facts {
  const scopes = scopesOf(source);
  const { definitions, referenceOf, meaningOf } = definitionsOf(source, scopes);
  const exports = newTable();
  for (const [name, binders] of scopes.get(undefined) ?? []) exports[name] = meaningOf(binders);
  // Every class is defined, used or not, because it may override a method of its base.
  for (const node of source.all("class_definition")) meaningOf(node.children.slice(0, 1));
  const stars = source.all("wildcard_import").map(({ parent }) => fieldText(parent, "module_name", source));
  const writes = source.all("attribute").filter(isWritten);
  const written = (nodes: TreeNode[]) => [...new Set(nodes.map((node) => fieldText(node, "attribute", source)))];
  const classMembers = [...scopes].flatMap(([scope, names]) =>
    scope?.type === "class_definition" ? [...names.keys()] : [],
  );
  const reads = source.all("attribute").flatMap((node): Use[] => {
    const reference = isWritten(node) ? null : referenceOf(node);
    const how = node.field === "function" ? "called" : isCondition(node) ? "tested" : "read";
    return reference ? [{ reference, at: spanOf(node), how, guarded: isGuarded(node, source) || undefined }] : [];
  });
  return {
    definitions,
    module: { format: "python", exports, stars, open: makesNames.test(source.text) },
    calls: source.all("call").flatMap((node) => {
      const call = source.invocation(node) as Invocation;
      const callee = referenceOf(call.callee as TreeNode) ?? superConstructor(call.callee as TreeNode);
      // While a class is being built, its methods are plain functions that take no `self`.
      const isUnbound = call.callee.type === "identifier" && scopeOf(node)?.type === "class_definition";
      return callee && !isUnbound && !expectsError(node, source) ? callOf(call, callee, source) : [];
    }),
    uses: distinctUses([...importedNames(source), ...reads]),
    requires: [],
    assigned: written(writes.filter((node) => fieldText(node, "object", source) !== "self")),
    patched: [],
    defined: [...new Set([...written(writes), ...classMembers])],
    strings: stringsOf(source),
  };

  /** With one base, `super().__init__` is that base's constructor. */
  function superConstructor(callee: TreeNode): Reference | null {
    if (fieldText(callee, "object", source) !== "super()") return null;
    const bases = field(scopeOf(scopeOf(callee) ?? callee), "superclasses")?.children ?? [];
    const name = fieldText(callee, "attribute", source);
    return bases.length === 1 && name === "__init__"
      ? extend(referenceOf(bases[0]), instanceStep, "constructor")
      : null;
  }
}

function callOf({ node, args, dropped }: Invocation, callee: Reference, source: TreeSource): CallFact {
  const call = node as TreeNode;
  const scope = scopeOf(call);
  return {
    callee,
    at: spanOf(node),
    args: (args as TreeNode[]).map((arg) =>
      arg.type === "keyword_argument" ? { keyword: fieldText(arg, "name", source) } : { name: nameOf(arg, source) },
    ),
    spread: args.some(({ type }) => type.endsWith("_splat")) || undefined,
    use: dropped ? "dropped" : fateOf(call, source),
    inAsync: (scope && source.text.startsWith("async", scope.start)) || undefined,
  };
}

function fateOf(call: TreeNode, source: TreeSource): CallFact["use"] {
  const parent = call.parent as TreeNode;
  if (isCondition(call)) return "tested";
  if (parent.type === "attribute") return { member: fieldText(parent, "attribute", source) };
  if (parent.type === "binary_operator" || (parent.type === "subscript" && call.field === "value")) return "operand";
  if (parent.type !== "assignment" || call.field !== "right") return "other";
  const unpacked = tupleLength(parent.children[0] as TreeNode);
  if (unpacked) return { unpacked };
  return isReadLater(parent, source) ? "assigned" : "other";
}

function isReadLater(assignment: TreeNode, source: TreeSource): boolean {
  const name = source.identifier(assignment.children[0] as TreeNode);
  const after = source.text.slice(
    assignment.end,
    Math.min(scopeOf(assignment)?.end ?? Infinity, assignment.end + 2000),
  );
  return name !== undefined && name !== "_" && after.split(/\W+/).includes(name);
}

function importedNames(source: TreeSource): Use[] {
  return source.all("import_from_statement").flatMap((statement) =>
    fields(statement, "name").map((entry) => {
      const name = fieldText(entry, "name", source) || textOf(entry, source);
      const reference = { module: fieldText(statement, "module_name", source), path: [name] };
      return { reference, at: spanOf(entry), how: "imported", guarded: isGuarded(entry, source) || undefined };
    }),
  );
}

/** Under a `try`, a test of the version or platform, or `TYPE_CHECKING`, which never runs. */
function isGuarded(node: TreeNode, source: TreeSource): boolean {
  const guard = enclosing(node, (each, child) => {
    if (each.type === "try_statement") {
      return child.type === "except_clause" || catches(each, /Import|Attribute|\b(Base)?Exception\b|:$/, source);
    }
    return testsOver(each, child).some((test) => test && guarding.test(textOf(test, source)));
  });
  return guard !== undefined;
}

const guarding = /version|platform|os\.name|PY\d|hasattr|windows|TYPE_CHECKING/i;

/** The tests that decide whether `child` runs. */
function testsOver(node: TreeNode, child: TreeNode): (TreeNode | undefined)[] {
  if (node.type === "conditional_expression") return [node.children[1]];
  if (node.type === "boolean_operator") return child.field === "right" ? [node.children[0]] : [];
  if (node.type !== "if_statement") return [];
  const branches = [node, ...fields(node, "alternative").filter(({ start }) => start <= child.start)];
  return branches.map((branch) => field(branch, "condition"));
}

/** The code is probing for a signature, or testing that a wrong call is refused. */
function expectsError(call: TreeNode, source: TreeSource): boolean {
  const guard = enclosing(call, (each, child) => {
    if (each.type === "with_statement") return /raises|warns/i.test(textOf(each.children[0] as TreeNode, source));
    return each.type === "try_statement" && child.field === "body" && catches(each, /TypeError/, source);
  });
  return guard !== undefined;
}

function catches(statement: TreeNode, errors: RegExp, source: TreeSource): boolean {
  return statement.children.some(
    (clause) => clause.type === "except_clause" && errors.test(fieldText(clause, "value", source) || ":"),
  );
}
