import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { minedCatalogPath } from "../audit/catalogs.js";
import { UsageError } from "../contract/errors.js";
import { hashOf } from "../contract/hash.js";
import { validate } from "../contract/options.js";
import type { Folders } from "../jobs/folders.js";
import { readStored, writeAtomically } from "../repo/stored.js";
import { inline } from "../report/markdown/escape.js";
import { maskResult } from "../report/secrets.js";
import type { Judgement } from "./judge.js";
import type { AbResult, Scores } from "./result.js";
import { type MinedRule, minedRuleSchema, ruleText, standing } from "./rule.js";
import { cutsSchema } from "./split.js";

const version = 1;

/** The part of a ledger that is read back. */
const ledgerSchema = z.object({
  origin: z.object({ corpus: z.string().optional(), repo: z.string().optional() }),
  /** Kept so that a corpus that has since grown cannot bring mined pull requests into a later part. */
  cuts: cutsSchema,
  /** A hash of each different draft that was scored with these cuts. */
  scoredDrafts: z.array(z.string()),
  rules: z.array(minedRuleSchema),
});
export type Ledger = z.infer<typeof ledgerSchema>;

export interface FullLedger extends Ledger {
  scores: Scores | null;
  corrections: Judgement[];
  ab?: AbResult;
  limitations: string[];
}

export function outputsIn({ state }: Folders): { draft: string; ledger: string } {
  const dir = dirname(minedCatalogPath(state));
  return { draft: join(dir, "AGENTS.draft.md"), ledger: join(dir, "ledger.json") };
}

/** Undefined when it is missing or damaged. */
export function findLedger(folders: Folders): Ledger | undefined {
  return ledgerSchema.safeParse(readStored(outputsIn(folders).ledger, version)).data;
}

export function requireLedger(folders: Folders): Ledger {
  const path = outputsIn(folders).ledger;
  const remedy = "Run `redhanded agentsmd` without --score-only first.";
  if (!existsSync(path)) throw new UsageError(`There is no ledger to score at ${path}.`, remedy);
  return validate(ledgerSchema, readStored(path, version), `The ledger ${path}`, remedy);
}

/** Writes the ledger, the draft and the audit's catalog, with secrets masked. */
export function publish(folders: Folders, full: FullLedger): void {
  const ledger = { ...maskResult(full), origin: full.origin, scoredDrafts: full.scoredDrafts };
  const paths = outputsIn(folders);
  const rules = standing(ledger.rules);
  writeAtomically(paths.ledger, `${JSON.stringify({ version, ...ledger }, null, 2)}\n`);
  writeAtomically(paths.draft, draftOf(rules));

  const forAudit = rules.filter(({ kind, credit }) => kind !== "process" && credit);
  if (forAudit.length > 0) writeAtomically(minedCatalogPath(folders.state), catalogOf(forAudit));
  else rmSync(minedCatalogPath(folders.state), { force: true });
}

function draftOf(rules: MinedRule[]): string {
  const lines = rules.map((rule) => `- ${inline(ruleText(rule))}${rule.lintable ? " (lintable)" : ""}`);
  return ["# AGENTS.md", "", prefaceOf(rules), ...(lines.length > 0 ? ["", ...lines] : []), ""].join("\n");
}

function prefaceOf(rules: MinedRule[]): string {
  if (rules.length === 0) return "There are no rules. The ledger beside this file says why.";
  const order = rules.every(({ credit }) => credit) ? "most often first" : "not yet all tested against later reviews";
  return `What this project's reviewers ask for, ${order}. A linter could enforce the rules marked (lintable).`;
}

function catalogOf(rules: MinedRule[]): string {
  const entries = rules.map((rule) => `- ${ruleText(rule)}`);
  return [
    ...["---", "id: mined-rules", `version: ${hashOf(entries)}`, "languages: [any]", "---", ""],
    "This project's reviewers enforce these rules. Code that breaks one is a lead: report it only if it causes a bug.",
    "",
    ...entries,
    "",
  ].join("\n");
}
