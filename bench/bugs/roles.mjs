// The questions that the benchmark itself asks a model: the plain arm's two, and the two that label findings.
import { z } from "zod";
import { editSchema } from "../../dist/contract/finding-schema.js";

const role = (name, answer) => ({
  name,
  tier: "strong",
  instructions: [new URL(`prompts/${name}.md`, import.meta.url)],
  answer: z.object(answer),
});

export const plainFind = role("plain-find", {
  findings: z.array(
    z.object({
      file: z.string(),
      startLine: z.int(),
      endLine: z.int(),
      title: z.string(),
      what: z.string().describe("What is wrong, and why."),
    }),
  ),
});
export const plainFix = role("plain-fix", { edits: z.array(editSchema) });
export const sorter = role("sort", {
  same: z.array(z.array(z.string())),
  known: z.array(z.object({ bug: z.string(), reports: z.array(z.string()) })),
});
export const appraiser = role("worth", {
  verdicts: z.array(
    z.object({ id: z.string(), reason: z.string(), verdict: z.enum(["worth-fixing", "nitpick", "intended", "false"]) }),
  ),
});

export const benchRoles = [plainFind, plainFix, sorter, appraiser];
