import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { UsageError } from "../contract/errors.js";
import { severities } from "../contract/finding.js";
import { type RunHooks, runOptionsSchema } from "../contract/options.js";
import { depths, reportFormats } from "../contract/result.js";
import { envModes } from "../environment/types.js";
import { decodeText } from "../repo/text.js";

const longestIssue = 40_000;

export const auditOptionsSchema = runOptionsSchema.extend({
  /** Files and folders to review. The repository is the work tree, or else the folder, that holds them. */
  paths: z.array(z.string().min(1)).optional(),
  /** Review the files that this branch changed since it left `base`. */
  branch: z.string().min(1).optional(),
  base: z.string().min(1).optional(),
  /** A reported symptom to focus on: its text, or a file that holds it. */
  issue: z.string().trim().min(1).optional(),
  depth: z.enum(depths).optional(),
  /** False turns proofs off. */
  prove: z.boolean().optional(),
  /** Where dependencies come from. The default, `none`, installs nothing. */
  env: z.enum(envModes).optional(),
  /** Review again what was last reviewed five or more runs ago. */
  refresh: z.boolean().optional(),
  /** Look up the locked dependency versions at OSV. */
  research: z.boolean().optional(),
  /** Return the jobs in `plan`; ask nothing and write nothing. */
  dryRun: z.boolean().optional(),
  out: z.string().min(1).optional(),
  format: z.enum(reportFormats).optional(),
  /** For the CLI's exit code. It is here so that `resume` keeps it. */
  failOn: z.enum(severities).optional(),
});

export type AuditSettings = z.infer<typeof auditOptionsSchema>;
export type AuditOptions = AuditSettings & RunHooks;

/** The text of `--issue`, read from the file that it names, if it names one. */
export function issueText(issue: string, cwd: string): string {
  const path = resolve(cwd, issue);
  const isFile = existsSync(path) && statSync(path).isFile();
  if (!isFile && /^\S+\.(md|txt)$/.test(issue) && !issue.includes("://")) {
    throw new UsageError(
      `--issue names the file ${issue}, which does not exist.`,
      "Give a file, or the symptom in words.",
    );
  }
  // No encoding takes more than four bytes for a character.
  if (isFile && statSync(path).size > 4 * longestIssue) throw tooLong();
  const text = isFile ? decodeText(readFileSync(path))?.text.trim() : issue;
  if (!text) throw new UsageError(`${issue} holds no text.`, "Give --issue a text file, or the symptom in words.");
  if (text.length > longestIssue) throw tooLong();
  return text;
}

function tooLong(): UsageError {
  return new UsageError(
    `The issue is over ${longestIssue} characters, and goes in every job.`,
    "Cut it down to the symptom.",
  );
}
