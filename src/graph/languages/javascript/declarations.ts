import type {
  BindingIdentifier,
  Node,
  Span,
  TSGlobalDeclaration,
  TSInterfaceDeclaration,
  TSModuleDeclaration,
  TSSignature,
  TSTypeAliasDeclaration,
  VariableDeclaration,
} from "oxc-parser";
import { bindTypeParameters, isFunctionType, namesOf, signatureKey, signaturesOf, typeOf } from "./annotations.js";
import { visitClass } from "./classes.js";
import { type Draft, membersOf, type Naming } from "./draft.js";
import { visitFunction } from "./functions.js";
import { documentedTypes } from "./jsdoc.js";
import { visitModuleStatement } from "./modules.js";
import { visitNamedValue } from "./objects.js";
import { type Lazy, lazy, Scope } from "./scope.js";
import { isFunction, isNothing, keyOf, pathOf, requiredBy, unwrap } from "./syntax.js";
import { foreign, type Ref, typeKey, unknown } from "./terms.js";
import { valueOfNode } from "./values.js";
import { visit } from "./walk.js";

/** Returns the names that it binds. `span` starts at `export`, where there is one. */
export function visitDeclaration(draft: Draft, node: Node, scope: Scope, span: Span): string[] {
  function bind(name: string, symbol: number, value = () => draft.symbol(symbol)) {
    draft.bindMerged(scope, name, { value, symbol });
    return name;
  }
  switch (node.type) {
    case "VariableDeclaration":
      return visitVariables(draft, node, scope, span);
    case "FunctionDeclaration":
    case "TSDeclareFunction": {
      const name = node.id?.name ?? "default";
      const earlier = scope.own(name)?.symbol;
      const overloads = earlier === draft.symbols.length - 1 && draft.symbolAt(earlier).fact.kind === "function";
      const naming: Naming = { name, kind: "function", span };
      const { symbol } = visitFunction(draft, node, scope, { naming, overloads: overloads ? earlier : undefined });
      return overloads ? [name] : [bind(name, symbol as number)];
    }
    case "ClassDeclaration": {
      const name = node.id?.name ?? "default";
      const symbol = visitClass(draft, node, scope, { name, kind: "class", span });
      return [bind(name, symbol), bind(typeKey(name), symbol, () => draft.apply("type", draft.symbol(symbol)))];
    }
    case "TSInterfaceDeclaration":
    case "TSTypeAliasDeclaration":
      return [bind(typeKey(node.id.name), visitType(draft, node, scope, span))];
    case "TSEnumDeclaration": {
      const naming: Naming = { name: node.id.name, kind: "enum", span };
      const symbol = draft.declare(naming, scope, node.body.start, () => foreign);
      for (const { initializer } of node.body.members) visit(draft, initializer, scope.within({ from: symbol }));
      return [bind(node.id.name, symbol)];
    }
    case "TSModuleDeclaration": {
      const name = node.id.type === "Identifier" ? node.id.name : draft.text.slice(node.id.start, node.id.end);
      const symbol = visitNamespace(draft, node, scope, { name, kind: "module", span });
      // `namespace A.B` is a member `B` of `A`.
      const [first = name, ...rest] = node.id.type === "TSQualifiedName" ? namesOf(node.id) : [];
      const nest = (inner: Ref, member: string) => draft.object(new Map([[member, () => inner]]));
      return [
        bind(
          first,
          symbol,
          lazy(() => rest.reduceRight(nest, draft.symbol(symbol))),
        ),
      ];
    }
    default:
      return [];
  }
}

/** `each` gives the value of the variable of a `for … of`. */
export function visitVariables(draft: Draft, node: VariableDeclaration, scope: Scope, span: Span, each?: Lazy) {
  const target = node.kind === "var" ? scope.hoisted : scope;
  return node.declarations.flatMap((declarator) => {
    const { id, init } = declarator;
    const own = node.declarations.length === 1 ? span : declarator;
    const declared = id.typeAnnotation
      ? lazy(() => typeOf(draft, id.typeAnnotation, scope))
      : documentedTypes(draft, own.start, scope)?.get("@type");
    if (id.type === "Identifier" && !each) {
      const isRepeat = node.kind === "var" && !init && !declared && target.own(id.name);
      if (!isRepeat) declareVariable(draft, { id, init, span: own, declared }, scope, target);
      return id.name;
    }
    visit(draft, init, scope, declared);
    return bindPattern(draft, id, scope, target, declared ?? each ?? (() => valueOfNode(draft, init, scope)));
  });
}

interface Variable {
  init: Node | null;
  id: Pick<BindingIdentifier, "name">;
  span: Span;
  declared?: Lazy;
}

/** A variable is a symbol when it is outside all functions and blocks, or names a function or class. */
export function declareVariable(draft: Draft, { id, init, span, declared }: Variable, scope: Scope, target: Scope) {
  const { name } = id;
  const given = () => valueOfNode(draft, init, scope);
  const initial = init && unwrap(init);
  const naming: Naming = { name, kind: "function", span };
  const isCode = isFunction(initial) || initial?.type === "ClassExpression";
  const isOutermost = target === target.hoisted && !scope.frame.returns && !(initial && isRequired(initial));
  const isEmpty = isNothing(init);

  if (isCode || !isOutermost) {
    const symbol = init ? visitNamedValue(draft, init, scope, { naming, expected: declared }) : undefined;
    const value =
      symbol === undefined ? (declared ?? (isEmpty ? () => unknown : lazy(given))) : () => draft.symbol(symbol);
    target.bind(name, { value, symbol, unset: isEmpty && !declared });
    return;
  }
  // A declared type comes first, as it does for the compiler. It is wrapped, so that this is never an alias.
  const is = declared ? () => draft.add(["object", {}, [declared(), given()]]) : isEmpty ? () => unknown : given;
  const signatureEnd = init && /\n/.test(draft.text.slice(init.start, init.end)) ? init.start : span.end;
  const symbol = draft.declare({ ...naming, kind: "variable" }, scope, signatureEnd, is);
  target.bind(name, { value: () => draft.symbol(symbol), symbol, unset: isEmpty && !declared });
  if (!init) return;
  visitNamedValue(draft, init, scope.within({ from: symbol }), {
    naming: { ...naming, memberOf: symbol },
    expected: declared,
  });
  // `var app = module.exports = {}`: what is later assigned to `app` is exported.
  for (let chain: Node = init; chain.type === "AssignmentExpression"; chain = chain.right) {
    if (pathOf(chain.left) === "module.exports") draft.main = () => draft.symbol(symbol);
  }
}

function isRequired(node: Node): boolean {
  return node.type === "MemberExpression" ? isRequired(node.object) : requiredBy(node) !== undefined;
}

/** Binds each name of a destructuring pattern in `target`, and returns them. */
export function bindPattern(draft: Draft, node: Node | null, scope: Scope, target: Scope, value: Lazy): string[] {
  const bind = (inner: Node | null, part: Lazy) => bindPattern(draft, inner, scope, target, part);
  switch (node?.type) {
    case "Identifier":
      target.bind(node.name, { value });
      return [node.name];
    case "AssignmentPattern":
      visit(draft, node.right, scope);
      return bind(
        node.left,
        lazy(() => {
          if (value() !== unknown) return value();
          // A default is only one of the things that a caller may pass, unless it says what kind they are.
          return node.right.type === "NewExpression" ? valueOfNode(draft, node.right, scope) : unknown;
        }),
      );
    case "RestElement":
      return bind(node.argument, value);
    case "ArrayPattern":
      return node.elements.flatMap((element, at) =>
        bind(
          element,
          element?.type === "RestElement" ? value : () => draft.apply(at === 1 ? "second" : "element", value()),
        ),
      );
    case "ObjectPattern":
      return node.properties.flatMap((property) => {
        if (property.type === "RestElement") return bind(property, value);
        if (property.computed) visit(draft, property.key, scope);
        const name = keyOf(property.key, property.computed);
        return bind(property.value, () => (name === undefined ? unknown : draft.member(value(), name)));
      });
    default:
      return [];
  }
}

function visitType(draft: Draft, node: TSInterfaceDeclaration | TSTypeAliasDeclaration, outer: Scope, span: Span) {
  const isAlias = node.type === "TSTypeAliasDeclaration";
  const naming: Naming = { name: node.id.name, kind: isAlias ? "type" : "interface", span };
  const symbol = draft.declare(naming, outer, isAlias ? span.end : node.body.start, () => unknown);
  const scope = bindTypeParameters(draft, node.typeParameters, outer.within({ from: symbol }));
  if (isAlias) {
    const { typeAnnotation: type } = node;
    for (const part of type.type === "TSIntersectionType" || type.type === "TSUnionType" ? type.types : [type]) {
      if (part.type !== "TSTypeLiteral") continue;
      const members = declareSignatures(draft, part.members, scope);
      draft.values.set(part, () => draft.object(members));
    }
    draft.symbolAt(symbol).is = () => typeOf(draft, type, scope);
    return symbol;
  }
  const members = declareSignatures(draft, node.body.body, scope);
  const bases = node.extends.map((clause) => lazy(() => typeOf(draft, clause, scope)));
  for (const supertype of bases) draft.inherits.push({ from: symbol, supertype });
  draft.symbolAt(symbol).is = () =>
    draft.object(
      members,
      bases.map((base) => base()),
    );
  return symbol;
}

/** The members of a named type. Those that can be called become symbols. */
function declareSignatures(draft: Draft, signatures: TSSignature[], scope: Scope): Map<string, Lazy> {
  const members = signaturesOf(draft, signatures, scope);
  const symbols = new Map<string, number>();
  for (const signature of signatures) {
    const name = signatureKey(signature);
    const isMethod = signature.type === "TSMethodSignature" && signature.kind === "method";
    const isCallable =
      isMethod || (signature.type === "TSPropertySignature" && isFunctionType(signature.typeAnnotation));
    if (name === undefined || !isCallable) continue;
    const overloads = symbols.get(name);
    if (overloads !== undefined) {
      draft.addOverload(overloads, signature, signature.end);
      continue;
    }
    const naming: Naming = { name, kind: "method", span: signature, memberOf: scope.frame.from };
    const symbol = draft.declare(naming, scope, signature.end, members.get(name) as Lazy);
    symbols.set(name, symbol);
    members.set(name, () => draft.symbol(symbol));
  }
  return members;
}

function visitNamespace(
  draft: Draft,
  node: TSModuleDeclaration | TSGlobalDeclaration,
  outer: Scope,
  naming: Naming,
): number {
  const exports: Draft["exports"] = new Map();
  const is = () => draft.add(["object", membersOf(exports), []]);
  const symbol = draft.declare(naming, outer, node.body?.start ?? node.end, is);
  const scope = new Scope({ from: symbol }, outer, true);
  for (const statement of node.body?.body ?? []) {
    if (statement.type === "ExportNamedDeclaration") {
      visitModuleStatement(draft, statement, scope, exports);
    } else if (node.declare && /Declar/.test(statement.type)) {
      // Everything in an ambient namespace is exported.
      for (const name of visitDeclaration(draft, statement, scope, statement)) {
        exports.set(name, () => scope.own(name)?.value());
      }
    } else visit(draft, statement, scope);
  }
  for (const name of exports.keys()) {
    const member = draft.symbols[scope.own(name)?.symbol ?? -1];
    if (member) member.memberOf = symbol;
  }
  return symbol;
}
