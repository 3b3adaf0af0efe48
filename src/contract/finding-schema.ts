// Apart from finding.ts, so that a command which validates nothing does not load zod.
import { z } from "zod";
import { categories, confidences, likelihoods, patchKinds, severities, statuses } from "./finding.js";

export const editSchema = z.object({
  file: z.string().min(1),
  find: z.string().min(1).describe("Text that occurs exactly once in the file."),
  replace: z.string(),
});

export const proofTestSchema = z.object({
  path: z.string().min(1).describe("A new file, relative to the repository, where the project keeps its tests."),
  source: z.string().min(1),
  runner: z.string().min(1),
  failing: z.string().min(1).describe("The name of the test that fails because of the bug."),
  control: z.string().min(1).describe("The name of the test that passes with and without the fix."),
});

const place = { file: z.string(), startLine: z.number().int(), endLine: z.number().int() };

export const findingSchema = z.object({
  /** Stable while the faulty code is unchanged, wherever it moves in its file. */
  id: z.string(),
  ...place,
  quote: z.string(),
  category: z.enum(categories),
  /** `design` findings are reported apart and never fixed. `security` ones stay out of public logs. */
  tags: z.array(z.string()),
  severity: z.enum(severities),
  confidence: z.enum(confidences),
  title: z.string(),
  what: z.string(),
  why: z.string(),
  fix: z.string(),
  /** What the code breaks. With a `file`, the quote was found there. */
  promise: z.object({ file: z.string().optional(), line: z.number().int().optional(), quote: z.string() }).optional(),
  /** The best evidence that it is not a bug. */
  against: z.string().optional(),
  /** `hunter`, `rule:<id>` or `tool:<name>`. */
  source: z.string(),
  status: z.enum(statuses),
  /** Why it has this status: the ruling, why there is no proof, who dismissed it. */
  reason: z.string().optional(),
  example: z.object({ input: z.string(), expected: z.string(), actual: z.string() }).optional(),
  likelihood: z.enum(likelihoods).optional(),
  /** True when the bug gives a wrong result with no error. */
  silent: z.boolean().optional(),
  /** Other symptoms that the same fix cures. */
  alsoAt: z.array(z.object({ ...place, id: z.string().optional(), title: z.string() })).optional(),
  /** Whether an earlier audit reported it. */
  history: z.enum(["new", "open"]).optional(),
  /** Present when the engine saw the test fail and the patch make it pass. */
  proof: z
    .object({
      test: proofTestSchema,
      /** Where the right behaviour is promised. */
      expectation: z.string(),
      /** The runner's output before and after the patch. */
      red: z.string(),
      green: z.string(),
      /** As the runner reported them, where it does. */
      expected: z.string().optional(),
      actual: z.string().optional(),
      /** Whether coverage showed the failing test running the cited code; `unknown` where the runner gives none. */
      reached: z.enum(["yes", "unknown"]),
    })
    .optional(),
  /** Tested when there is a `proof`. A docs patch has none. `diff` is `edits` as a unified diff. */
  patch: z.object({ kind: z.enum(patchKinds), edits: z.array(editSchema), diff: z.string() }).optional(),
  /** The unmerged branch that holds its fix. */
  fixBranch: z.string().optional(),
});
