import type { Comment, Node, Span } from "oxc-parser";
import { countUpTo } from "../../lines.js";
import type { SymbolFact, SymbolKind } from "../../types.js";
import type { ParsedScript } from "./parse.js";
import type { Binding, Lazy, Scope } from "./scope.js";
import { type Container, foreign, type Members, type Operation, type Ref, type Term, unknown } from "./terms.js";

export interface DraftSymbol {
  fact: SymbolFact;
  /** The symbol that it is a public member of, with which it is exported. */
  memberOf?: number;
  is: Lazy;
  statics?: Map<string, Lazy>;
  instance?: Map<string, Lazy>;
  base?: Lazy;
}

export interface Naming {
  name: string;
  kind: SymbolKind;
  /** The whole declaration, from `export` or `const` on. */
  span: Span;
  container?: string;
  memberOf?: number;
}

const longestSignature = 300;

/** What has been learnt of a file so far. */
export class Draft {
  readonly terms: Term[] = [["unknown"], ["foreign"], ["receiver"]];
  readonly symbols: DraftSymbol[] = [];
  readonly imports: [specifier: string, line: number][] = [];
  readonly exports = new Map<string, () => Ref | undefined>();
  readonly starExports: string[] = [];
  readonly calls: { from: number; callee: Lazy; at: number }[] = [];
  readonly handovers: { from: number; argument: Lazy; at: number }[] = [];
  readonly inherits: { from: number; supertype: Lazy }[] = [];
  /** The values of the functions, classes, object literals and calls that the walk has met. */
  readonly values = new Map<Node, Lazy>();
  /** Work that needs every name to be bound. */
  readonly afterWalk: (() => void)[] = [];
  main?: Lazy;
  format: "esm" | "commonjs" | "script" = "script";
  private readonly interned = new Map<string | number, Ref>();
  private readonly commentEnds: number[];

  constructor(
    readonly text: string,
    readonly parsed: ParsedScript,
    /** True for JavaScript, whose types are in JSDoc comments. */
    readonly typedByComments: boolean,
  ) {
    this.commentEnds = parsed.comments.map(({ end }) => end);
  }

  add(term: Term): Ref {
    return this.terms.push(term) - 1;
  }

  /** Adds a term once for each key. */
  intern(key: string | number, term: Term): Ref {
    let ref = this.interned.get(key);
    if (ref === undefined) {
      ref = this.add(term);
      this.interned.set(key, ref);
    }
    return ref;
  }

  symbol(index: number): Ref {
    return this.intern(index, ["symbol", index]);
  }

  member(of: Ref, name: string): Ref {
    return of === foreign ? foreign : this.intern(`${of}.${name}`, ["member", of, name]);
  }

  apply(operation: Operation, of: Ref): Ref {
    return of === unknown || of === foreign ? of : this.intern(operation + of, [operation, of]);
  }

  contain(container: Container, of: Ref): Ref {
    return this.intern(container + of, [container, of]);
  }

  parameter(of: Ref, position: number): Ref {
    return of === unknown || of === foreign ? unknown : this.intern(`${of}@${position}`, ["parameter", of, position]);
  }

  imported(specifier: string, name?: string): Ref {
    if (name === undefined) return this.intern(`module ${specifier}`, ["module", specifier]);
    return this.intern(`import ${name} ${specifier}`, ["import", specifier, name]);
  }

  /** A value with the members of all of these, the first winning. */
  merge(parts: Ref[]): Ref {
    const known = [...new Set(parts)].filter((part) => part !== unknown);
    return known.length > 1 ? this.add(["object", {}, known]) : (known[0] ?? unknown);
  }

  /** One of these. Primitives, `null` and `undefined` have no methods to find, so they are left out. */
  union(parts: Ref[]): Ref {
    const known = [...new Set(parts)].filter((part) => part !== foreign);
    return known.length > 1 ? this.add(["union", known]) : (known[0] ?? foreign);
  }

  object(members: Map<string, Lazy>, bases: Ref[] = []): Ref {
    return this.add(["object", membersOf(members), bases]);
  }

  addImport(specifier: string, at: number): void {
    this.imports.push([specifier, this.parsed.lineOf(at)]);
  }

  /** `bodyStart` is where the signature ends. */
  declare({ name, kind, span, container, memberOf }: Naming, scope: Scope, bodyStart: number, is: Lazy): number {
    const { lineOf } = this.parsed;
    const doc = this.commentsAbove(span.start)[0];
    const fact: SymbolFact = {
      name,
      kind,
      container: container ?? this.symbols[scope.frame.from]?.fact.name,
      startLine: lineOf(span.start),
      endLine: lineOf(span.end - 1),
      docLine: doc && lineOf(doc.start),
      signature: this.signatureAt(span.start, bodyStart),
      exported: false,
    };
    return this.symbols.push({ fact, memberOf, is }) - 1;
  }

  /** Extends a symbol over a later overload. Its implementation has no `signatureEnd`, since callers never see it. */
  addOverload(symbol: number, span: Span, signatureEnd?: number): void {
    const { fact } = this.symbolAt(symbol);
    fact.endLine = this.parsed.lineOf(span.end - 1);
    if (signatureEnd === undefined) return;
    fact.overloads ??= [];
    fact.overloads.push(this.signatureAt(span.start, signatureEnd));
  }

  private signatureAt(start: number, end: number): string {
    const signature = this.text
      .slice(start, Math.min(end, start + 4 * longestSignature))
      .replace(/\s+/g, " ")
      .replace(/ ?(=>|=|;|,)? ?$/, "");
    return signature.length > longestSignature ? `${signature.slice(0, longestSignature)}...` : signature;
  }

  symbolAt(index: number): DraftSymbol {
    return this.symbols[index] as DraftSymbol;
  }

  /** Binds a name, merging with an earlier declaration of it, as TypeScript does for interfaces and namespaces. */
  bindMerged(scope: Scope, name: string, binding: Binding): void {
    const earlier = scope.own(name);
    const value = earlier ? () => this.merge([earlier.value(), binding.value()]) : binding.value;
    scope.bind(name, { value, symbol: earlier?.symbol ?? binding.symbol });
  }

  /** The block comment, or the run of line comments, that ends on the line before `offset` or on its own. */
  commentsAbove(offset: number): Comment[] {
    const found: Comment[] = [];
    for (let index = countUpTo(this.commentEnds, offset) - 1, below = offset; index >= 0; index--) {
      const comment = this.parsed.comments[index] as Comment;
      if (below - comment.end > 100 || !/^[ \t\r]*\n?[ \t]*$/.test(this.text.slice(comment.end, below))) break;
      const endsALineOfCode =
        /\S[ \t]*$/.test(this.text.slice(Math.max(0, comment.start - 40), comment.start)) &&
        this.text.slice(comment.end, below).includes("\n");
      if (endsALineOfCode) break;
      if (comment.type === "Block") return found.length > 0 ? found.reverse() : [comment];
      found.push(comment);
      below = comment.start;
    }
    return found.reverse();
  }
}

export function membersOf(members: Map<string, () => Ref | undefined>): Members {
  const evaluated: Members = Object.create(null);
  for (const [name, value] of members) {
    const ref = value();
    if (ref !== undefined) evaluated[name] = ref;
  }
  return evaluated;
}
