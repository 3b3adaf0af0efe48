import { posix } from "node:path";
import type { Claim } from "../../contract/finding.js";
import { hashOf } from "../../contract/hash.js";
import { packagePath } from "../../contract/package.js";
import type { Diagnostic } from "../../contract/result.js";
import { scriptExtensions } from "../../graph/languages/javascript/extensions.js";
import { mapInChildren, type TaskOutcome } from "../../graph/pool.js";
import type { Graph } from "../../graph/types.js";
import { isTestPath } from "../../repo/paths.js";
import type { Snapshot, SnapshotFile } from "../../repo/types.js";
import { readCache, writeCache } from "./cache.js";
import { claimOf } from "./claim.js";
import type { Task } from "./examine.js";
import type { OwnFacts, SharedFacts } from "./facts.js";
import { unpackOwn, unpackShared } from "./packed.js";
import { linkedCalls, type Project, projectOf } from "./project.js";
import { rules } from "./registry.js";
import type { Hit, Rule, RuleHit } from "./rule.js";
import type { RuleLanguage } from "./source.js";

export interface RulesResult {
  findings: Claim[];
  leads: Diagnostic[];
  checkedFiles: number;
  /** Files in scope that no rule could read, other than those reported as syntax errors. */
  failures: { file: string; reason: string }[];
}

export interface RulesOptions {
  cacheDir: string;
  signal?: AbortSignal;
}

/** Folders of code that is wrong on purpose, or is not yet code. */
const specimens = /(^|\/)_*(\w+[-_.])?(fixtures?|testdata|test[-_]data|testfixtures)_*\//i;
/** The same among tests. Elsewhere these are ordinary words. */
const recordings = /(snapshots|baselines)_*\//i;
/** Of webpack, browserify and esbuild. A bundle is mostly other people's code, and is not where a fix goes. */
const bundlerPrelude =
  /^\/\*{6}\/\s+function __webpack_require__|(typeof require=="function"|"function"==typeof require)&&require\b|^[ \t]*var __commonJS = /m;
const templates = /(^|\/)_*(templates?|blueprints|scaffolds?|skeleton|snippets|stubs)_*\//i;

/** Runs the rules that need no model on the files in scope. The other files are read only for what they define. */
export async function runRules(snapshot: Snapshot, graph: Graph, options: RulesOptions): Promise<RulesResult> {
  const files = snapshot.files.filter(({ path }) => languageOf(path));
  const outcomes = await examineAll(snapshot, files, options);
  const facts = new Map<string, SharedFacts>();
  for (const [path, outcome] of outcomes) {
    const shared = outcome.kind === "done" && unpackShared(outcome.value);
    if (shared) facts.set(path, shared);
  }
  const project = projectOf(snapshot, graph, facts);
  const result: RulesResult = { findings: [], leads: [], checkedFiles: 0, failures: [] };
  for (const file of files) {
    if (!file.inScope || file.kind === "generated" || isSpecimen(file.path)) continue;
    const outcome = outcomes.get(file.path) as TaskOutcome<Buffer>;
    const own = outcome.kind === "done" ? unpackOwn(outcome.value) : undefined;
    if (!own || (!facts.has(file.path) && own.hits.length === 0)) {
      const reason = outcome.kind === "crashed" ? outcome.reason : "written in a syntax that the rules cannot parse";
      result.failures.push({ file: file.path, reason });
      continue;
    }
    result.checkedFiles++;
    const hits = hitsIn(file.path, own, project).sort((a, b) => a.hit.at.start - b.hit.at.start);
    if (hits.length > 0 && bundlerPrelude.test(project.text(file.path))) continue;
    const said = new Set<string>();
    for (const { rule, hit } of hits) {
      const claim = claimOf(rule, hit, file.path, project);
      const key = hit.once ? hit.title : `${claim?.startLine} ${hit.title}`;
      if (!claim || said.has(key)) continue;
      said.add(key);
      if (hit.lead || mayBeDeliberate(file, claim)) result.leads.push(leadOf(claim));
      else result.findings.push(claim);
    }
  }
  return result;
}

function isSpecimen(path: string): boolean {
  return specimens.test(path) || (recordings.test(path) && isTestPath(path));
}

async function examineAll(snapshot: Snapshot, files: SnapshotFile[], { cacheDir, signal }: RulesOptions) {
  const earlier = readCache(cacheDir);
  const keys = new Map(files.map(({ path, hash }) => [path, hashOf(hash, posix.basename(path))]));
  const tasks = [...keys].flatMap(([path, key]) => (earlier.has(key) ? [] : { dir: snapshot.dir, path }));
  const answers = await mapInChildren<Task, Buffer>(packagePath("dist/checks/rules/child.js"), tasks, { signal });
  const fresh = new Map(tasks.map(({ path }, index) => [path, answers[index]]));
  const outcomes = new Map<string, TaskOutcome<Buffer>>();
  const kept = new Map<string, Buffer>();
  for (const [path, key] of keys) {
    const answer = fresh.get(path) ?? { kind: "done", value: earlier.get(key) as Buffer };
    if (answer.kind === "done") kept.set(key, answer.value);
    outcomes.set(path, answer);
  }
  if (tasks.length > 0) writeCache(cacheDir, kept);
  return outcomes;
}

function hitsIn(file: string, own: OwnFacts & { hits: RuleHit[] }, project: Project): { rule: Rule; hit: Hit }[] {
  const calls = linkedCalls(file, own.calls, project);
  const missing = own.uses.flatMap((use) => {
    const found = project.resolve(file, use.reference);
    return found.kind === "missing" ? { ...use, file, name: found.name, owner: found.owner } : [];
  });
  return rules
    .filter(({ languages }) => languages.includes(languageOf(file) as RuleLanguage))
    .flatMap((rule) =>
      [
        ...own.hits.filter((hit) => hit.rule === rule.id),
        ...(rule.call ? calls.map((call) => rule.call?.(call, project, calls)) : []),
        ...(rule.missing ? missing.map((use) => rule.missing?.(use, project)) : []),
        ...(rule.file?.(file, project, own) ?? []),
      ].flatMap((hit) => (hit ? { rule, hit } : [])),
    );
}

/** Tests make wrong calls on purpose, and keep broken inputs beside them. A test that cannot load is still a bug. */
function mayBeDeliberate({ kind, path }: SnapshotFile, { category, source }: Claim): boolean {
  if (source === "rule:syntax-error" && templates.test(path)) return true;
  if (kind === "source" || kind === "config" || kind === "migration") return false;
  const isTestItself = /[._](test|spec)\.\w+$|(^|\/)test_[^/]+$/.test(path);
  return !(isTestItself && category === "compile" && source !== "rule:argument-count");
}

function leadOf({ file, startLine, endLine, source, title, what }: Claim): Diagnostic {
  return { file, line: startLine, endLine, code: source, message: `${title}. ${what}`, kind: "lead" };
}

function languageOf(path: string): RuleLanguage | undefined {
  const extension = posix.extname(path);
  if (scriptExtensions.includes(extension)) return "javascript";
  return extension === ".py" ? "python" : extension === ".go" ? "go" : undefined;
}
