import { scriptExtensions } from "../../graph/languages/javascript/extensions.js";
import { readText } from "../../repo/text.js";
import { type Facts, spanOf } from "./facts.js";
import { goFacts } from "./go/facts.js";
import { goSource } from "./go/source.js";
import { pythonFacts } from "./python/facts.js";
import { pythonSource } from "./python/source.js";
import { rules } from "./registry.js";
import type { Hit, Rule, RuleHit } from "./rule.js";
import type { Source, SyntaxNode } from "./source.js";
import { parseTree } from "./tree.js";

export interface Task {
  dir: string;
  path: string;
}

/** A file with no `facts` did not parse. */
export interface Examined {
  hits: RuleHit[];
  facts?: Facts;
}

/** Parses one file and runs every single-file hook on it. Depends only on its content and extension. */
export async function examine({ dir, path }: Task): Promise<Examined> {
  const text = readText({ dir }, path);
  if (scriptExtensions.some((extension) => path.endsWith(extension))) return examineScript(path, text);
  const isGo = path.endsWith(".go");
  const parsed = await parseTree(isGo ? "go" : "python", text);
  if (!parsed) return { hits: [] };
  const source = isGo ? goSource(path, parsed) : pythonSource(path, parsed);
  return { hits: hitsIn(source), facts: isGo ? goFacts(source) : pythonFacts(source) };
}

async function examineScript(path: string, text: string): Promise<Examined> {
  const [{ parseScript }, { scriptSource }, { scriptFacts }] = await Promise.all([
    import("../../graph/languages/javascript/parse.js"),
    import("./javascript/source.js"),
    import("./javascript/facts.js"),
  ]);
  const parsed = parseScript(path, text);
  const [error] = parsed.errors;
  if (!error) {
    const source = scriptSource(path, text, parsed);
    return { hits: hitsIn(source), facts: scriptFacts(source) };
  }
  const fault = { ...spanOf(error.labels[0] ?? { start: 0, end: 0 }), message: error.message };
  return { hits: rules.flatMap((rule) => named(rule, rule.unparsed?.({ path, text }, fault))) };
}

function hitsIn(source: Source): RuleHit[] {
  const viewsOf = <View>(types: string[], view: (node: SyntaxNode) => View | undefined) =>
    types.flatMap((type) => source.all(type)).flatMap((node) => view(node) ?? []);
  const binaries = viewsOf(source.types.binary, source.binary);
  const invocations = viewsOf(source.types.invocation, source.invocation);
  const assignments = viewsOf(source.types.assignment, source.assignment);
  const hits: RuleHit[] = [];
  for (const rule of rules.filter(({ languages }) => languages.includes(source.language))) {
    const run = <Item>(hook: ((item: Item, source: Source) => Hit | undefined) | undefined, items: Item[]) => {
      if (!hook) return;
      for (const item of items) {
        const hit = hook(item, source);
        if (hit) hits.push(...named(rule, hit));
      }
    };
    run(rule.binary, binaries);
    run(rule.invocation, invocations);
    run(rule.assignment, assignments);
    for (const [type, handler] of Object.entries(rule[source.language] ?? {})) run(handler, source.all(type));
  }
  return hits;
}

function named(rule: Rule, hit: Hit | undefined): RuleHit[] {
  return hit ? [{ ...hit, at: spanOf(hit.at), rule: rule.id }] : [];
}
