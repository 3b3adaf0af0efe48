import { isTestPath } from "../../../repo/paths.js";
import { cached } from "../../collections.js";
import type { FileLinks, Project, SymbolRef } from "../language.js";
import { platformMethods } from "./built-ins.js";
import { Evaluator, isType, kindOf, type SymbolValue, type Unit, type Value } from "./evaluate.js";
import { modulesOf } from "./exports.js";
import type { Ref, ScriptDetail } from "./terms.js";

type Target = { to: SymbolRef; guess: boolean };

/** A name that more files declare than this is guessed only among the files that the caller imports. */
const mostDeclarers = 8;
const mostGuesses = 3;

export function scriptLinker(project: Project<ScriptDetail>) {
  return (file: string): FileLinks => {
    const modules = modulesOf(project);
    const evaluator = new Evaluator(project, modules);
    const unit = evaluator.unit(file) as Unit;
    const { detail } = unit;
    const imports = detail.imports.flatMap(([specifier, line]) => {
      const resolution = modules.resolve(file, specifier);
      return resolution ? { specifier, line, ...resolution } : [];
    });
    const nearby = new Set([file, ...imports.map(({ target }) => target)]);

    /** The symbols that a value stands for. Of several, each is only a guess. */
    function targetsIn(value: Value, accept: (symbol: SymbolValue) => boolean): Target[] {
      const found = evaluator.find(value, (part) => ("index" in part && accept(part) ? part : undefined));
      const all = found?.kind === "union" ? found.of : [found];
      const guess = all.length > 1 || value.kind === "union";
      return all
        .filter((each) => each !== undefined && "index" in each)
        .map(({ unit, index }) => ({ to: { file: unit.file, symbol: index }, guess }));
    }

    const guesses = new Map<string, Target[]>();
    function guess(name: string, as: "member" | "global"): Target[] {
      return cached(guesses, `${as} ${name}`, () => {
        const declarers = project.declaring(name);
        const among = (files: string[]) => files.flatMap((each) => candidatesIn(evaluator.unit(each), name, as));
        let found = among([...nearby].filter((each) => declarers.has(each)));
        if (found.length === 0 && declarers.size <= mostDeclarers) {
          found = among([...declarers].filter((each) => isTestPath(file) || !isTestPath(each)));
        }
        return found.length > mostGuesses ? [] : found.map((to) => ({ to, guess: true }));
      });
    }

    function callTargets(callee: Ref): Target[] {
      const value = evaluator.ask(unit, callee);
      if (value.kind === "foreign") return [];
      const targets = targetsIn(value, isCallable);
      if (targets.length > 0 || (value.kind !== "unknown" && value.kind !== "union")) return targets;
      const term = detail.terms[callee];
      if (term?.[0] === "global") return guess(term[1], "global");
      const method = evaluator.methodAt(unit, callee);
      if (method?.name === "call" || method?.name === "apply") return targetsIn(method.object, isCallable);
      return method && !platformMethods.has(method.name) ? guess(method.name, "member") : [];
    }

    const known = new Map<Ref, Target[]>();
    const calls: FileLinks["calls"] = [];
    for (const [from, callee, line] of detail.calls) {
      for (const { to, guess } of cached(known, callee, () => callTargets(callee))) {
        calls.push({ from: from < 0 ? undefined : from, to, line, guess });
      }
    }
    for (const [from, argument, line] of detail.handovers) {
      const value = evaluator.ask(unit, argument);
      const [target] = value.kind === "symbol" || value.kind === "module" ? targetsIn(value, isCallable) : [];
      const kind = target && evaluator.unit(target.to.file)?.symbols[target.to.symbol]?.kind;
      if (target && (kind === "function" || kind === "method")) {
        calls.push({ from: from < 0 ? undefined : from, to: target.to, line, guess: true });
      }
    }
    calls.sort((a, b) => a.line - b.line);

    const inherits = detail.inherits.flatMap(([from, supertype]) => {
      const term = detail.terms[supertype];
      const targets =
        term?.[0] === "global" ? guess(term[1], "global") : targetsIn(evaluator.ask(unit, supertype), () => true);
      return targets.map((target) => ({ from, ...target }));
    });
    return { imports, calls, inherits };
  };
}

function isCallable(value: SymbolValue): boolean {
  return value.kind === "symbol" && !isType(value) && kindOf(value) !== "module";
}

function candidatesIn(unit: Unit | undefined, name: string, as: "member" | "global"): SymbolRef[] {
  if (!unit || (as === "global" && unit.detail.format !== "script")) return [];
  const found: SymbolRef[] = [];
  unit.symbols.forEach((symbol, index) => {
    if (symbol.name !== name) return;
    const isTopLevel = symbol.container === undefined && (symbol.kind === "function" || symbol.kind === "class");
    const fits = as === "global" ? isTopLevel : symbol.kind === "method" || (isTopLevel && symbol.exported);
    if (fits) found.push({ file: unit.file, symbol: index });
  });
  return found;
}
