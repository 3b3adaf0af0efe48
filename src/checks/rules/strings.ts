import { eventSubject, type NamedString, type StringFacts, spanOf } from "./facts.js";
import { isEquality, nameOf, type Source, type SyntaxNode } from "./source.js";

const wordLike = /^[A-Za-z_][\w:. -]{2,39}$/;

/** Sorts a file's string literals into those that are compared with something and those that are produced. */
export function stringsOf(source: Source): StringFacts {
  const written = new Set<string>();
  const given = new Map<string, NamedString>();
  const compared: NamedString[] = [];
  for (const node of source.types.string.flatMap((type) => source.all(type))) {
    const value = source.string(node);
    if (value === undefined || !wordLike.test(value)) continue;
    const reader = comparedWith(node, source);
    if (reader) {
      compared.push({ subject: reader, value, at: spanOf(node) });
      continue;
    }
    written.add(value);
    const subject = givenTo(node, source);
    const key = `${subject} ${value}`;
    if (subject && !given.has(key)) given.set(key, { subject, value, at: spanOf(node) });
  }
  return { written: [...written], given: [...given.values()], compared };
}

function comparedWith(node: SyntaxNode, source: Source): string | undefined {
  if (isEventName(node, /^(on|once|addListener)$/, source)) return eventSubject;
  const comparison = node.parent ? source.binary(node.parent) : undefined;
  const other =
    comparison && isEquality(comparison)
      ? [comparison.left, comparison.right].find((side) => side !== node)
      : source.switchedOn(node);
  return other && nameOf(other, source);
}

function givenTo(node: SyntaxNode, source: Source): string | undefined {
  if (isEventName(node, /^emit$/, source)) return eventSubject;
  let value = node;
  while (value.parent && /^(conditional_?expression|expression_list|literal_element)$/i.test(value.parent.type)) {
    value = value.parent;
  }
  const assignment = value.parent ? source.assignment(value.parent) : undefined;
  return assignment && assignment.value.start <= node.start ? assignment.name : undefined;
}

function isEventName(node: SyntaxNode, methods: RegExp, source: Source): boolean {
  const call = node.parent ? source.invocation(node.parent) : undefined;
  return call?.args[0] === node && methods.test(source.member(call.callee)?.name ?? "");
}
