import { join } from "node:path";
import { z } from "zod";
import type { Finding } from "../contract/finding.js";
import { readStored, writeStored } from "../repo/stored.js";
import type { Known } from "./identity.js";
import { ledgerPath, readLedger } from "./ledger.js";

const version = 1;
/** A finding that has not been seen for this many runs is forgotten. */
const rememberedRuns = 50;

/** What earlier audits of this repository saw. */
export interface History {
  /** The ledger as the last audit left it. */
  findings: Finding[];
  /** Every recent finding, gone or grouped ones too, with the runs that saw it and its file's hash when last found. */
  known: (Known & { firstRun: number; lastRun: number; upheld: boolean; foundIn?: string })[];
  /** The content that a model last reviewed, and in which run. */
  coverage: Map<string, { hash: string; run: number }>;
}

interface Stored {
  known: History["known"];
  coverage: [string, { hash: string; run: number }][];
}

const storedShape = z.object({
  known: z.array(z.object({ id: z.string(), file: z.string(), quote: z.string(), title: z.string() })),
  coverage: z.array(z.tuple([z.string(), z.object({ hash: z.string(), run: z.number() })])),
});

export function loadHistory(stateDir: string, onBroken: (problem: string) => void): History {
  const stored = readStored<Stored>(join(stateDir, "history.json"), version, storedShape);
  return {
    findings: readLedger(ledgerPath(stateDir), onBroken),
    known: stored?.known ?? [],
    coverage: new Map(stored?.coverage),
  };
}

export function saveHistory(stateDir: string, { known, coverage }: Omit<History, "findings">, run: number): void {
  const stored: Stored = {
    known: withoutForgotten(known, run),
    coverage: [...coverage],
  };
  writeStored(join(stateDir, "history.json"), version, stored);
}

export function withoutForgotten(known: History["known"], run: number): History["known"] {
  return known.filter(({ lastRun }) => run - lastRun < rememberedRuns);
}
