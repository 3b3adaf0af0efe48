import type { FileFacts } from "../language.js";
import { Draft, membersOf } from "./draft.js";
import { bindDocumentedTypes } from "./jsdoc.js";
import { parseScript } from "./parse.js";
import { Scope } from "./scope.js";
import { type Declaration, foreign, type Ref, type ScriptDetail } from "./terms.js";
import { visitChildren } from "./walk.js";

export function extractScript(file: string, text: string): FileFacts<ScriptDetail> {
  const parsed = parseScript(file, text);
  const [error] = parsed.errors;
  if (error && parsed.program.body.length === 0) {
    throw new SyntaxError(`syntax error at line ${parsed.lineOf(error.labels[0]?.start ?? 0)}: ${error.message}`);
  }
  const draft = new Draft(text, parsed, !/\.[cm]?tsx?$/.test(file));
  const scope = new Scope({ from: -1 });
  if (draft.typedByComments) bindDocumentedTypes(draft, scope);
  visitChildren(draft, parsed.program, scope);
  for (const finish of draft.afterWalk) finish();

  // What other files can reach is made first, so that an edit inside a function leaves those terms as they were.
  const declarations = draft.symbols.map(
    ({ is, statics, instance, base }): Declaration => ({
      is: is(),
      statics: statics?.size ? membersOf(statics) : undefined,
      instance: instance?.size ? membersOf(instance) : undefined,
      base: base?.(),
    }),
  );
  const exports = membersOf(draft.exports);
  const main = draft.main?.();
  const reachableTerms = draft.terms.length;
  markExported(draft, [...rootsOf(draft, main, declarations), ...Object.values(exports)]);

  const calls: ScriptDetail["calls"] = [];
  for (const { from, callee, at } of draft.calls) {
    const ref = callee();
    if (ref > foreign) calls.push([from, ref, parsed.lineOf(at)]);
  }
  const handovers: ScriptDetail["handovers"] = [];
  for (const { from, argument, at } of draft.handovers) {
    const ref = argument();
    if (mayNameAFunction(draft, ref)) handovers.push([from, ref, parsed.lineOf(at)]);
  }
  const inherits = draft.inherits.map(({ from, supertype }): [number, Ref] => [from, supertype()]);
  const { terms, starExports, format, imports } = draft;
  return {
    symbols: draft.symbols.map(({ fact }) => fact),
    detail: {
      terms,
      reachableTerms,
      declarations,
      exports,
      starExports,
      main,
      format,
      imports,
      calls,
      handovers,
      inherits,
    },
  };
}

/** True for `handler`, `handlers.save` and `this.save`, and false for most data, which is not worth linking. */
function mayNameAFunction(draft: Draft, ref: Ref, depth = 0): boolean {
  const term = draft.terms[ref];
  if (term?.[0] === "member") return depth === 0 && mayNameAFunction(draft, term[1], 1);
  if (term?.[0] === "symbol") return depth > 0 || draft.symbolAt(term[1]).fact.kind === "function";
  return term?.[0] === "import" || term?.[0] === "module" || (term?.[0] === "new" && depth > 0);
}

/** What `module.exports` is. After `var api = module.exports = {…}` that is the variable and its literal. */
function rootsOf(draft: Draft, main: Ref | undefined, declarations: Declaration[]): Ref[] {
  if (main === undefined) return [];
  const term = draft.terms[main];
  const held = term?.[0] === "symbol" ? declarations[term[1]]?.is : undefined;
  return held !== undefined && draft.terms[held]?.[0] === "object" ? [main, held] : [main];
}

function markExported(draft: Draft, exported: Ref[]) {
  const reached = new Set(exported);
  for (const ref of reached) {
    const term = draft.terms[ref];
    if (term?.[0] === "symbol") draft.symbolAt(term[1]).fact.exported = true;
    if (term?.[0] === "type" || term?.[0] === "new") reached.add(term[1]);
    if (term?.[0] === "object") for (const part of [...Object.values(term[1]), ...term[2]]) reached.add(part);
  }
  for (const { fact, memberOf = -1 } of draft.symbols) fact.exported ||= !!draft.symbols[memberOf]?.fact.exported;
}
