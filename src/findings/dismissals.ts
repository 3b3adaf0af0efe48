import { join } from "node:path";
import { z } from "zod";
import type { Finding } from "../contract/finding.js";
import { findingSchema } from "../contract/finding-schema.js";
import { validate } from "../contract/options.js";
import { readJsonFile } from "../repo/json-file.js";
import { writeAtomically } from "../repo/stored.js";
import { type Known, toKnown } from "./identity.js";

/** In the repository's root, for a team to commit. */
export const dismissalsFile = "redhanded.dismissed.json";

const dismissalSchema = findingSchema
  .pick({ id: true, file: true, startLine: true, quote: true, category: true, title: true })
  .extend({ why: z.string(), date: z.string() });
const fileSchema = z.object({ version: z.literal(1), dismissed: z.array(dismissalSchema) });

export type Dismissal = z.infer<typeof dismissalSchema>;

export function readDismissals(root: string): Dismissal[] {
  const written = readJsonFile(join(root, dismissalsFile)) ?? { version: 1, dismissed: [] };
  return validate(
    fileSchema,
    written,
    dismissalsFile,
    "Correct that entry, or delete it and dismiss the finding again.",
  ).dismissed;
}

/** Sorted by id, so that two people's dismissals rarely conflict. */
export function addDismissal(root: string, finding: Known, why: string): Dismissal {
  const dismissal = { ...toKnown(finding), why, date: new Date().toISOString().slice(0, 10) };
  const dismissed = [...readDismissals(root).filter(({ id }) => id !== finding.id), dismissal].sort((a, b) =>
    a.id.localeCompare(b.id, "en"),
  );
  writeAtomically(join(root, dismissalsFile), `${JSON.stringify({ version: 1, dismissed }, null, 2)}\n`);
  return dismissal;
}

const dismissedByPerson = `Dismissed in ${dismissalsFile} on`;
const wasConfirmed = " (It had been confirmed.)";

export function asDismissed(finding: Finding, { why, date }: Dismissal): Finding {
  const note = finding.status === "confirmed" || finding.reason?.endsWith(wasConfirmed) ? wasConfirmed : "";
  return { ...finding, status: "dismissed", reason: `${dismissedByPerson} ${date}: ${why}${note}` };
}

/** A finding of the ledger as the dismissals file now has it: dismissed, or open again if its entry was deleted. */
export function underDismissal(finding: Finding, dismissal: Dismissal | undefined): Finding {
  if (dismissal) return asDismissed(finding, dismissal);
  if (finding.status !== "dismissed" || !finding.reason?.startsWith(dismissedByPerson)) return finding;
  if (finding.proof) return { ...finding, status: "proven", reason: undefined };
  if (finding.reason.endsWith(wasConfirmed)) return { ...finding, status: "confirmed", reason: undefined };
  return { ...finding, status: "possible", reason: "Its dismissal was deleted. `redhanded audit` judges it again." };
}
