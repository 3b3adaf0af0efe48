import { join } from "node:path";
import { type RulesResult, runRules } from "../checks/rules/index.js";
import { detectChecks, runChecks } from "../checks/toolchains/index.js";
import type { Claim } from "../contract/finding.js";
import type { CheckRun, Diagnostic } from "../contract/result.js";
import { count, listSome } from "../contract/words.js";
import { unsandboxed } from "../sandbox/index.js";
import { Lab } from "./lab.js";
import { remember } from "./memo.js";
import type { Scene } from "./scene.js";

export const syntaxError = "rule:syntax-error";

/** What code alone can find. */
export interface StaticResults {
  checks: CheckRun[];
  /** One list for each tool, then the rules'. */
  reports: Claim[][];
  leads: Diagnostic[];
  /** Files that no rule could check. */
  failedByRules: Set<string>;
  /** Files with a syntax error, which is all that the rules say of them. */
  unparsed: Set<string>;
}

export async function checkStatically(scene: Scene): Promise<StaticResults> {
  const { session, stages, settings } = scene;
  if (settings.dryRun) return { checks: [], reports: [], leads: [], failedByRules: new Set(), unparsed: new Set() };
  session.emit({ type: "stage", stage: "static checks" });
  const checks = stages.toolchains ? await runToolchains(scene) : [];
  const rules = stages.rules ? await applyRules(scene) : { findings: [], leads: [], failures: [] };
  const advisories = settings.research ? await research(scene) : [];
  return {
    checks: [...checks, ...advisories],
    reports: [...checks.map((check) => claimsOf(scene, check)), rules.findings],
    leads: [...checks.flatMap(({ diagnostics }) => diagnostics), ...rules.leads],
    failedByRules: new Set(rules.failures.map(({ file }) => file)),
    unparsed: new Set(
      [
        ...rules.findings.filter(({ source }) => source === syntaxError),
        ...rules.leads.filter(({ code }) => code === syntaxError),
      ].map(({ file }) => file),
    ),
  };
}

async function runToolchains(scene: Scene): Promise<CheckRun[]> {
  const { session, snapshot, sandbox, record } = scene;
  const checks = detectChecks(snapshot, session.config.checks);
  if (checks.length === 0) return [];

  const trustedLab =
    !scene.lab && !scene.environment && (await isTrusted(scene))
      ? new Lab(unsandboxed, { dir: snapshot.dir, origin: session.repository.root })
      : undefined;
  const lab = scene.lab ?? trustedLab;
  if (trustedLab) record.limitations.push("The repository's toolchains ran without a sandbox, at the user's word.");
  if (!lab) {
    if (!sandbox.sandbox && !scene.environment)
      record.limitations.push(`The repository's toolchains were not run. ${sandbox.reason} ${sandbox.remedy}`);
    return runChecks(checks, snapshot, undefined);
  }
  try {
    const run = (): Promise<CheckRun[]> =>
      lab.use((workspace) => runChecks(checks, snapshot, workspace, { signal: session.signal }));
    // Kept for this run only: the user may install a missing tool before the next.
    const runs = await remember(scene, ["checks", session.config.checks], run, () => false);
    const ran = runs.filter(({ outcome }) => outcome === "passed" || outcome === "found");
    record.method.push(
      `Static checks: ${ran.length} of the repository's ${count(runs.length, "toolchain check")} ran.`,
    );
    return runs;
  } finally {
    await trustedLab?.close();
  }
}

async function isTrusted({ session }: Scene): Promise<boolean> {
  const question = `There is no sandbox here. Trust ${session.repository.name}, and run its compilers and linters unconfined?`;
  session.record.trusted ??= await session.confirm?.(question);
  return session.record.trusted === true;
}

async function applyRules({ session, snapshot, graph, record }: Scene): Promise<RulesResult> {
  const rules = await runRules(snapshot, graph, {
    cacheDir: join(session.folders.cache, "rules"),
    signal: session.signal,
  });
  record.method.push(`Built-in rules: ${count(rules.checkedFiles, "file")} checked.`);
  const unchecked = rules.failures.map(({ file, reason }) => `${file} (${reason})`);
  if (unchecked.length > 0) record.limitations.push(`The built-in rules could not check ${listSome(unchecked, 20)}.`);
  return rules;
}

async function research(scene: Scene): Promise<CheckRun[]> {
  const { findAdvisories } = await import("./research/index.js");
  const lookUp = () => findAdvisories(scene.snapshot, { signal: scene.session.signal });
  const { advisories, checked, limitations } = await remember(scene, ["research"], lookUp, () => false);
  scene.record.method.push(
    `Research: ${count(checked, "locked version")} looked up at OSV, with ${count(advisories.length, "advisory", "advisories")}.`,
  );
  scene.record.limitations.push(...limitations);
  const diagnostics = advisories.map(({ id, lockFile, summary, fixedIn, ...locked }): Diagnostic => {
    const message = `${locked.package} ${locked.version}: ${summary}${fixedIn ? ` (fixed in ${fixedIn})` : ""}`;
    return { file: lockFile, line: 1, code: id, message, kind: "lead" };
  });
  const clean = checked === 0 ? "unavailable" : "passed";
  return [
    {
      tool: "osv",
      dir: ".",
      command: "look up the locked versions at OSV",
      outcome: diagnostics.length > 0 ? "found" : clean,
      reason: limitations.join(" ") || (checked === 0 ? "No locked versions were found." : undefined),
      diagnostics,
      output: diagnostics.map(({ code, message }) => `${code} ${message}`).join("\n"),
    },
  ];
}

function claimsOf({ source }: Scene, { tool, command, diagnostics }: CheckRun): Claim[] {
  return diagnostics.flatMap(({ kind, file, line, endLine = line, code, message }): Claim[] => {
    if (kind !== "error" || !source.file(file)?.inScope) return [];
    const lines = source.lines(file);
    // An error at the end of the file, such as a missing brace, is placed on the last line that says something.
    let startLine = Math.min(Math.max(line, 1), lines.length);
    while (lines[startLine - 1]?.trim() === "") startLine -= 1;
    if (startLine === 0) return [];
    const quoted = lines.slice(startLine - 1, startLine + Math.min(Math.max(endLine - line, 0), 5));
    const [headline = message] = message.split("\n");
    return [
      {
        file,
        startLine,
        endLine: startLine + quoted.length - 1,
        quote: quoted.join("\n").trim(),
        category: "compile",
        tags: [],
        severity: "high",
        confidence: "high",
        title: headline.length > 120 ? `${headline.slice(0, 119)}…` : headline,
        what: `${tool} reports${code ? ` ${code}` : ""}: ${message}`,
        why: "The code does not pass the project's own compiler or type checker.",
        fix: `Change the code so that \`${command}\` no longer reports this.`,
        source: `tool:${tool}`,
      },
    ];
  });
}
