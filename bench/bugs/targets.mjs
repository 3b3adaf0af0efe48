// A target is one published release; its cases are bugs that it holds and that a later release fixed.
import { readdirSync, readFileSync } from "node:fs";
import { z } from "zod";
import { validate } from "../../dist/contract/options.js";

const folder = new URL("targets/", import.meta.url);
const largeFrom = 50_000;
const place = { file: z.string(), lines: z.tuple([z.int(), z.int()]) };

const targetSchema = z.strictObject({
  id: z.string().regex(/^[\w.-]+$/),
  ecosystem: z.enum(["npm", "pypi", "go"]),
  package: z.string(),
  version: z.string(),
  kind: z.enum(["library", "application"]),
  /** Never looked at while prompts or defaults are tuned. */
  heldOut: z.boolean().default(false),
  scope: z.array(z.string()).min(1),
  scopeExclude: z.array(z.string()),
  lines: z.int(),
  hide: z.array(z.string()),
  requires: z.array(z.string()),
  suite: z.array(z.string()).optional(),
  rule: z.string(),
  leftOut: z.array(z.strictObject({ fix: z.string(), reason: z.string() })).default([]),
  cases: z.array(
    z.object({
      id: z.string(),
      fixed: z.string(),
      released: z.string(),
      ...place,
      related: z.array(z.strictObject(place)).default([]),
      category: z.string(),
      crossFile: z.boolean(),
      tags: z.array(z.string()).default([]),
      summary: z.string(),
      check: z.string(),
      checkPath: z.string().optional(),
      race: z.boolean().optional(),
    }),
  ),
});

export function loadTargets() {
  return readdirSync(folder).map((name) => {
    const given = JSON.parse(readFileSync(new URL(name, folder), "utf8"));
    const target = validate(targetSchema, given, name, "docs/benchmark.md describes a target.");
    return { ...target, isLarge: target.lines > largeFrom };
  });
}
