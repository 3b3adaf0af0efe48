import type { Node, ParamPattern, TSSignature, TSTypeAnnotation, TSTypeParameterDeclaration } from "oxc-parser";
import type { Draft } from "./draft.js";
import { type Lazy, lazy, type Scope } from "./scope.js";
import { keyOf } from "./syntax.js";
import { callKey, constructKey, foreign, indexKey, type Ref, receiver, typeKey, unknown } from "./terms.js";
import { nameValue } from "./values.js";

/** The term for a value of this TypeScript type. Type arguments count only for the built-in generics. */
export function typeOf(draft: Draft, node: Node | null | undefined, scope: Scope): Ref {
  const of = (inner: Node | null | undefined) => typeOf(draft, inner, scope);
  switch (node?.type) {
    case "TSTypeOperator":
      return node.operator === "readonly" ? of(node.typeAnnotation) : foreign;
    case "TSTypeAnnotation":
    case "TSOptionalType":
    case "TSRestType":
      return of(node.typeAnnotation);
    case "TSTypeReference":
      return namedType(draft, namesOf(node.typeName), (at) => of(node.typeArguments?.params[at]), scope);
    case "TSInterfaceHeritage":
    case "TSClassImplements":
      return namedType(draft, namesOf(node.expression), (at) => of(node.typeArguments?.params[at]), scope);
    case "TSTypeQuery": {
      if (node.exprName.type === "TSImportType") return draft.imported(node.exprName.source.value);
      const [first = "", ...rest] = namesOf(node.exprName);
      return rest.reduce((object, name) => draft.member(object, name), nameValue(draft, first, scope));
    }
    case "TSImportType":
      return memberType(draft, draft.imported(node.source.value), node.qualifier ? namesOf(node.qualifier) : []);
    case "TSArrayType":
      return draft.contain("list", of(node.elementType));
    case "TSUnionType":
      return draft.union(node.types.map(of));
    case "TSIntersectionType":
      return draft.merge(node.types.map(of));
    case "TSFunctionType":
      return signatureOf(draft, node, scope);
    case "TSConstructorType":
      return draft.object(new Map([[constructKey, () => signatureOf(draft, node, scope)]]));
    case "TSTypeLiteral":
      return draft.values.get(node)?.() ?? draft.object(signaturesOf(draft, node.members, scope));
    case "TSIndexedAccessType": {
      const key = node.indexType.type === "TSLiteralType" ? keyOf(node.indexType.literal) : undefined;
      return key ? draft.member(of(node.objectType), key) : draft.apply("element", of(node.objectType));
    }
    case "TSThisType":
      return receiver;
    case undefined:
    case "TSAnyKeyword":
    case "TSUnknownKeyword":
    case "TSObjectKeyword":
    case "TSConditionalType":
    case "TSMappedType":
    case "TSTupleType":
      return unknown;
    default:
      return foreign;
  }
}

export function namesOf(node: Node): string[] {
  if (node.type === "TSQualifiedName") return [...namesOf(node.left), node.right.name];
  if (node.type === "MemberExpression") return [...namesOf(node.object), ...namesOf(node.property)];
  return [node.type === "Identifier" ? node.name : "this"];
}

const lists = /^((Readonly)?(Array|Set)|ArrayLike|(Async)?(Iterable|IterableIterator|Generator))$/;
const wrappers = /^(Partial|Required|Readonly|NonNullable|NoInfer|Omit|Pick|Exclude)$/;

/** The type called `A.B.C`, where `argument` gives its type arguments. */
export function namedType(draft: Draft, names: string[], argument: (at: number) => Ref, scope: Scope): Ref {
  const [first = "", ...rest] = names;
  if (rest.length > 0) return memberType(draft, scope.lookup(first)?.value() ?? foreign, rest);
  const binding = scope.lookup(typeKey(first)) ?? scope.lookup(first);
  if (binding) return draft.apply("type", binding.value());
  if (lists.test(first)) return draft.contain("list", argument(0));
  if (/^(Readonly|Weak)?Map$/.test(first)) return draft.contain("map", argument(1));
  if (/^Promise(Like)?$/.test(first)) return draft.contain("promise", argument(0));
  if (first === "Record") return draft.object(new Map([[indexKey, () => argument(1)]]));
  if (first === "ReturnType") return draft.apply("result", argument(0));
  if (first === "InstanceType") return draft.apply("new", argument(0));
  if (first === "Awaited") return draft.apply("awaited", argument(0));
  return wrappers.test(first) ? argument(0) : foreign;
}

export function memberType(draft: Draft, namespace: Ref, names: string[]): Ref {
  const last = names.length - 1;
  const named = names.reduce((of, name, at) => draft.member(of, at === last ? typeKey(name) : name), namespace);
  return draft.apply("type", named);
}

/** A type parameter stands for its constraint. */
export function bindTypeParameters(draft: Draft, node: TSTypeParameterDeclaration | null | undefined, scope: Scope) {
  for (const { name, constraint } of node?.params ?? []) {
    scope.bind(typeKey(name.name), { value: lazy(() => typeOf(draft, constraint, scope)) });
  }
  return scope;
}

export function annotationOf(parameter: ParamPattern): TSTypeAnnotation | null | undefined {
  if (parameter.type === "TSParameterProperty") return annotationOf(parameter.parameter);
  return parameter.type === "AssignmentPattern" ? parameter.left.typeAnnotation : parameter.typeAnnotation;
}

export function isThisParameter(parameter: ParamPattern): boolean {
  return parameter.type === "Identifier" && parameter.name === "this";
}

interface Signature {
  typeParameters?: TSTypeParameterDeclaration | null;
  params: ParamPattern[];
  returnType?: TSTypeAnnotation | null;
}

function signatureOf(draft: Draft, { typeParameters, params, returnType }: Signature, outer: Scope): Ref {
  const scope = bindTypeParameters(draft, typeParameters, outer.block());
  const parameters = params.filter((each) => !isThisParameter(each));
  const types = parameters.map((each) => {
    const type = typeOf(draft, annotationOf(each), scope);
    return each.type === "RestElement" ? draft.apply("element", type) : type;
  });
  return draft.add(["function", typeOf(draft, returnType, scope), types]);
}

/** The members of an interface or type literal. Of overloads, the first stands for all. */
export function signaturesOf(draft: Draft, signatures: TSSignature[], scope: Scope): Map<string, Lazy> {
  const members = new Map<string, Lazy>();
  for (const signature of signatures) {
    const key = signatureKey(signature);
    if (key === undefined || members.has(key) || ("kind" in signature && signature.kind === "set")) continue;
    members.set(key, () => {
      if ("typeAnnotation" in signature) return typeOf(draft, signature.typeAnnotation, scope);
      if ("kind" in signature && signature.kind === "get") return typeOf(draft, signature.returnType, scope);
      return signatureOf(draft, signature, scope);
    });
  }
  return members;
}

export function signatureKey(signature: TSSignature): string | undefined {
  if (signature.type === "TSCallSignatureDeclaration") return callKey;
  if (signature.type === "TSConstructSignatureDeclaration") return constructKey;
  return signature.type === "TSIndexSignature" ? indexKey : keyOf(signature.key, signature.computed);
}

export function isFunctionType(node: Node | null | undefined): boolean {
  if (node?.type === "TSTypeAnnotation") return isFunctionType(node.typeAnnotation);
  // What a name stands for is not known until linking, but these endings are conventional.
  if (node?.type === "TSTypeReference") return /(Fn|Func|Function|Callback)$/.test(namesOf(node.typeName).join());
  return node?.type === "TSUnionType" ? node.types.some(isFunctionType) : node?.type === "TSFunctionType";
}
