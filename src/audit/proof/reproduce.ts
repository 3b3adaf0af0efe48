import { UsageError } from "../../contract/errors.js";
import type { Finding } from "../../contract/finding.js";
import { anchorQuote } from "../../findings/anchor.js";
import { findById, ledgerPath, readLedger } from "../../findings/ledger.js";
import { foldersAt } from "../../jobs/folders.js";
import { Source } from "../source.js";
import { openWorkbench } from "../workbench.js";
import { admitEdits } from "./admission.js";
import { checkProof, type ProofOutcome } from "./check.js";
import { proofEnvs } from "./envs.js";
import { trial, verdictOn } from "./trial.js";

export interface ReproduceOptions {
  cwd?: string;
  unsandboxed?: boolean;
  signal?: AbortSignal;
}

export type Reproduction = { finding: Finding } & ProofOutcome;

/** Runs a finding's proof again on the working tree as it is now, in the sandbox and with no model. */
export async function reproduce(
  id: string,
  { cwd, unsandboxed, signal }: ReproduceOptions = {},
): Promise<Reproduction> {
  const { repository, folders } = await foldersAt(cwd);
  const finding = findById(readLedger(ledgerPath(folders.state)), id);
  const { proof, patch } = finding;
  if (!proof || !patch) {
    throw new UsageError(
      `Finding ${finding.id} has no proof to run: it is ${finding.status}.`,
      `\`redhanded show ${finding.id}\` says what is known.`,
    );
  }
  // Once a fix is merged, its regression test is in the tree; the frozen one runs in its place.
  const options = { unsandboxed, without: proof.test.path, env: proofEnvs(folders).get(finding.id) };
  const bench = await openWorkbench(repository, options);
  try {
    const source = new Source(bench.snapshot);
    const place = { ...finding, ...anchorQuote(source.text(finding.file), finding.quote, finding.startLine) };
    const check = await bench.requireLab().use(async (workspace): Promise<ProofOutcome> => {
      const outcome = await checkProof(workspace, { test: proof.test, edits: patch.edits }, place, signal);
      if (outcome.kind !== "rejected" || (await admitEdits(workspace, patch.edits)).kind !== "refused") return outcome;
      // The commonest reason why a patch no longer applies is that the bug has been fixed.
      const run = await trial(workspace, proof.test, { signal });
      const isFixed = [proof.test.control, proof.test.failing].every((name) => verdictOn(run, name) === "passed");
      return isFixed ? { kind: "passes-untouched", output: run.output } : outcome;
    });
    return { finding, ...check };
  } finally {
    await bench.close();
  }
}
