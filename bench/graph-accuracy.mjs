// Compares the graph's unguessed call edges with the TypeScript compiler. docs/graph.md gives the method.
// node bench/graph-accuracy.mjs [--show] [package@version…]
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { buildGraph } from "../dist/graph/index.js";
import { installed, unpacked } from "./corpus.mjs";

// The first two were chosen before anything was measured. The third was never looked at while tuning.
const defaults = ["rxjs@7.8.2", "@tanstack/query-core@5.90.2", "mobx@6.13.7"];
const { values, positionals } = parseArgs({ allowPositionals: true, options: { show: { type: "boolean" } } });
const ts = createRequire(import.meta.url)(join(installed("typescript@6.0.3"), "typescript"));

console.log(
  "| Package | Files | Unguessed edges | Agree | Compiler's calls | Covered | Guesses | Guesses that agree |",
);
console.log("|---|--:|--:|--:|--:|--:|--:|--:|");
for (const spec of positionals.length > 0 ? positionals : defaults) await compare(spec);

async function compare(spec) {
  const dir = join(unpacked(spec), "src");
  const paths = readdirSync(dir, { recursive: true }).filter((path) => /\.tsx?$/.test(path) && !/__tests__/.test(path));
  const cacheDir = mkdtempSync(join(tmpdir(), "graph-accuracy-"));
  const graph = await buildGraph({ dir, files: paths.map((path) => ({ path, hash: "" })) }, { cacheDir });
  rmSync(cacheDir, { recursive: true });

  const sites = compilerCalls(dir, paths);
  const sitesByLine = new Map();
  for (const site of sites) sitesByLine.set(site.place, [...(sitesByLine.get(site.place) ?? []), site]);
  const edges = paths.flatMap((path) => graph.callsFrom(path));
  const agreeing = new Set();
  for (const edge of edges) {
    const onLine = sitesByLine.get(`${edge.file}:${edge.line}`) ?? [];
    // A call site answers for one unguessed edge only.
    const site = onLine.find((each) => (edge.guess || !each.covered) && each.declarations.some(declares(edge.to)));
    if (site) agreeing.add(edge);
    if (site && !edge.guess) site.covered = true;
  }

  const [sure, guesses] = [false, true].map((guess) => edges.filter((edge) => edge.guess === guess));
  const resolved = sites.filter((site) => site.counts);
  const share = (all, test) => `${((100 * all.filter(test).length) / all.length).toFixed(1)}%`;
  const agrees = (edge) => agreeing.has(edge);
  const cells = [sure.length, share(sure, agrees), resolved.length, share(resolved, (site) => site.covered)];
  console.log(`| ${[spec, paths.length, ...cells, guesses.length, share(guesses, agrees)].join(" | ")} |`);
  if (!values.show) return;
  for (const edge of sure) if (!agrees(edge)) console.log(`disagrees ${edge.file}:${edge.line} ${edge.to.id}`);
  for (const site of resolved) if (!site.covered) console.log(`missed ${site.place} ${site.text}`);
}

function declares(symbol) {
  return ({ file, name, line }) =>
    file === symbol.file && name === symbol.name && symbol.startLine <= line && line <= symbol.endLine;
}

/** Every call and `new`, with the declarations in the package that the compiler says its callee is. */
function compilerCalls(dir, paths) {
  const options = { strict: true, target: ts.ScriptTarget.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler };
  const program = ts.createProgram(
    paths.map((path) => join(dir, path)),
    { ...options, types: [], jsx: ts.JsxEmit.Preserve },
  );
  const checker = program.getTypeChecker();
  const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
  const fileOf = (node) => relative(dir, node.getSourceFile().fileName);
  const isInside = (node) => node && !fileOf(node).startsWith("..");

  function siteOf(call) {
    let callee = withoutWrappers(call.expression);
    const at = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
    // `f.call(…)` and `f.apply(…)` call `f`.
    const isIndirect = at !== callee && /^(call|apply)$/.test(at.text) && !declarationsOf(callee).some(isInside);
    if (isIndirect) callee = withoutWrappers(callee.expression);
    const named = declarationsOf(callee).filter(isInside);
    const signature = [checker.getResolvedSignature(call)?.declaration].filter(isInside).map(holderOf);
    return {
      place: `${fileOf(call)}:${lineOf(at)}`,
      text: callee.getText().replace(/\s+/g, " ").slice(-70),
      counts: named.some(isTarget) || signature.some((node) => isTarget(node) && !ts.isParameter(node)),
      declarations: [...named, ...signature].map((node) => {
        const name = ts.getNameOfDeclaration(node);
        return { file: fileOf(node), name: name?.getText() ?? "default", line: lineOf(name ?? node) };
      }),
    };
  }

  function declarationsOf(callee) {
    const symbol = checker.getSymbolAtLocation(
      ts.isElementAccessExpression(callee) ? callee.argumentExpression : callee,
    );
    const original = symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    return original?.declarations ?? [];
  }

  const sites = [];
  function visit(node) {
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) sites.push(siteOf(node));
    ts.forEachChild(node, visit);
  }
  for (const path of paths) visit(program.getSourceFile(join(dir, path)));
  return sites;
}

function withoutWrappers(node) {
  return ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node) ? withoutWrappers(node.expression) : node;
}

/** The declaration that gives a signature its name: a constructor's class, an arrow function's variable. */
function holderOf(node) {
  if (ts.isConstructorDeclaration(node)) return node.parent;
  if (node.name) return node;
  let holder = node.parent;
  while (ts.isUnionTypeNode(holder) || ts.isParenthesizedTypeNode(holder)) holder = holder.parent;
  const holdsIt = ts.isVariableDeclaration(holder) ? holder.initializer === node : isProperty(holder);
  return holdsIt ? holder : node;
}

function isProperty(node) {
  return ts.isPropertyDeclaration(node) || ts.isPropertySignature(node) || ts.isPropertyAssignment(node);
}

/** Anything with a name that outlives a call. A parameter or local variable only stands for some other function. */
function isTarget(node) {
  if (ts.isVariableDeclaration(node)) {
    const isFunction = node.initializer && ts.isFunctionLike(node.initializer);
    return isFunction || !ts.findAncestor(node, ts.isFunctionLike);
  }
  if (ts.isParameter(node)) return ts.isParameterPropertyDeclaration(node, node.parent);
  const isMethod = ts.isMethodDeclaration(node) || ts.isMethodSignature(node) || ts.isShorthandPropertyAssignment(node);
  return ts.isFunctionDeclaration(node) || ts.isClassLike(node) || isMethod || isProperty(node);
}
