import { z } from "zod";
import { UsageError } from "../contract/errors.js";
import { hashContent } from "../contract/hash.js";
import { readJsonFile } from "../repo/json-file.js";
import { locate, write } from "./disk.js";
import type { Site } from "./places.js";

/** What `install` wrote. A project commits it, so it may name anything: act only on paths under the site's folders. */
const receiptSchema = z.object({
  version: z.literal(1),
  /** The fingerprint of each file as it was written. */
  files: z.record(z.string(), z.string()),
  /** Folders that were not there before. */
  made: z.array(z.string()),
  /** The section of AGENTS.md: the line breaks put before it, and whether the file was made for it. */
  section: z.object({ fingerprint: z.string(), gap: z.number().int().min(0).max(2), madeFile: z.boolean() }).optional(),
});
export type Receipt = z.infer<typeof receiptSchema>;

export function loadReceipt(site: Site): Receipt {
  const stored = readJsonFile(locate(site, site.receipt)) ?? { version: 1, files: {}, made: [] };
  const { data } = receiptSchema.safeParse(stored);
  if (data) return data;
  throw new UsageError(
    `${site.receipt} is damaged, or was written by a newer redhanded.`,
    "Upgrade redhanded, or delete that file and run `redhanded install` again.",
  );
}

export function saveReceipt(site: Site, receipt: Receipt): void {
  write(site, site.receipt, Buffer.from(`${JSON.stringify(receipt, null, 2)}\n`).toString("latin1"));
}

/** The same whichever line endings git checked the file out with. */
export function fingerprintOf(content: string): string {
  return hashContent(content.replaceAll("\r\n", "\n"));
}
