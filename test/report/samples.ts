import type { Finding } from "../../src/contract/finding.js";
import type { AuditResult } from "../../src/contract/result.js";

export const cartSource = `import { round } from "./money.js";

/**
 * The price after a discount, which is a percentage from 0 to 100.
 */
export function discounted(price, percent) {
  if (percent === 0) return price;
  const saving = price * percent;
  return round(price - saving);
}

export const isEmpty = (cart) => cart.items.length === 0;
`;

export function finding(changes: Partial<Finding> = {}): Finding {
  return {
    id: "a1b2c3d4",
    file: "src/cart.js",
    startLine: 8,
    endLine: 8,
    quote: "  const saving = price * percent;",
    category: "formula",
    tags: [],
    severity: "high",
    confidence: "high",
    title: "`discounted` treats a percentage as a fraction",
    what: "The saving is `price * percent`, with no division by 100.",
    why: "Every caller passes a whole percentage, so any discount makes the price negative.",
    fix: "Divide `percent` by 100.",
    source: "hunter",
    status: "confirmed",
    ...changes,
  };
}

export const proven = finding({
  status: "proven",
  history: "new",
  likelihood: "common",
  silent: true,
  promise: { file: "src/cart.js", line: 4, quote: "a percentage from 0 to 100" },
  example: { input: "`discounted(50, 10)`", expected: "45", actual: "-450" },
  against: "The only test passes 0, which returns early.",
  alsoAt: [{ file: "src/checkout.js", startLine: 30, endLine: 31, title: "The order total goes negative" }],
  proof: {
    test: {
      path: "test/discount.test.js",
      source: 'test("takes ten percent off", () => {\n  assert.equal(discounted(50, 10), 45);\n});\n',
      runner: "node-test",
      failing: "takes ten percent off",
      control: "keeps the price with no discount",
    },
    expectation: "The doc comment of `discounted`.",
    red: "\x1b[31mnot ok 1 - takes ten percent off\x1b[0m\n  -450 !== 45\nok 2 - keeps the price with no discount",
    green: "ok 1 - takes ten percent off\nok 2 - keeps the price with no discount",
    expected: "45",
    actual: "-450",
    reached: "yes",
  },
  patch: {
    kind: "code",
    edits: [{ file: "src/cart.js", find: "price * percent", replace: "(price * percent) / 100" }],
    diff: "--- a/src/cart.js\n+++ b/src/cart.js\n@@ -8 +8 @@\n-  const saving = price * percent;\n+  const saving = (price * percent) / 100;\n",
  },
});

export function result(changes: Partial<AuditResult> = {}, run: Partial<AuditResult["run"]> = {}): AuditResult {
  return {
    schemaVersion: 1,
    status: "complete",
    files: [{ file: "src/cart.js", outcome: "reviewed", language: "javascript", tier: 1, lines: 12 }],
    usage: { jobs: 4, cachedJobs: 1, inputTokens: 48_200, outputTokens: 3100, costUsd: 0.42 },
    findings: [],
    gone: [],
    rejected: [],
    checks: [],
    run: {
      repository: "shop",
      commit: "0123456789abcdef0123456789abcdef01234567",
      branch: "main",
      dirty: false,
      date: "2026-03-04T10:20:30.000Z",
      scope: "the whole repository",
      depth: "standard",
      agent: { name: "claude", models: ["opus"], access: "read-only tools", payer: "the login" },
      sandbox: "bubblewrap",
      method: ["Hunted in 2 jobs."],
      limitations: ["Generated code was skipped."],
      version: "0.1.0",
      ...run,
    },
    ...changes,
  };
}

/** One of everything that a report can hold. */
export const varied = result({
  files: [
    { file: "src/cart.js", outcome: "reviewed", lines: 120 },
    { file: "src/auth/login.py", outcome: "reviewed", lines: 80 },
    { file: "src/auth/session.py", outcome: "unreviewed", reason: "over the budget", lines: 60 },
    { file: "package-lock.json", outcome: "skipped", reason: "lock file" },
  ],
  findings: [
    finding({
      id: "sec00001",
      file: "src/auth/login.py",
      quote: "if not user or check(user):",
      category: "logical",
      severity: "critical",
      tags: ["security"],
      title: "An unknown user is let in",
      history: "open",
    }),
    proven,
    finding({
      id: "maybe001",
      status: "possible",
      severity: "medium",
      title: "Rounding may drift",
      reason: "Split vote.",
    }),
    finding({ id: "design01", tags: ["design"], severity: "low", title: "Money is a float" }),
    finding({ id: "fixed001", status: "fixed", title: "Tax was added twice", fixBranch: "redhanded/fix-1" }),
    finding({ id: "nope0001", status: "dismissed", title: "Empty carts crash", reason: "The caller checks first." }),
  ],
  gone: [{ id: "gone0001", file: "src/cart.js", startLine: 2, endLine: 2, title: "A misspelled key" }],
  rejected: [{ job: "j1", title: "An imagined bug", file: "src/cart.js", reason: "the quote is not in the file" }],
  checks: [
    {
      tool: "eslint",
      dir: ".",
      command: "eslint .",
      outcome: "found",
      diagnostics: [{ file: "src/cart.js", line: 3, code: "eqeqeq", message: "Expected '==='.", kind: "lead" }],
      output: "1 problem",
    },
    {
      tool: "mypy",
      dir: ".",
      command: "",
      outcome: "unavailable",
      reason: "not installed",
      diagnostics: [],
      output: "",
    },
  ],
});

export function large(findings: number, files: number): AuditResult {
  const path = (index: number) => `packages/p${index % 7}/src/m${index % 61}/file${index}.js`;
  return result({
    files: Array.from({ length: files }, (_, index) => ({
      file: path(index),
      lines: 20 + ((index * 37) % 400),
      ...(index % 7 === 6 ? { outcome: "unreviewed", reason: "over the budget" } : { outcome: "reviewed" }),
    })),
    findings: Array.from({ length: findings }, (_, index) => ({
      ...proven,
      id: `id${index}`,
      file: path((index * 7) % files),
      title: `Bug number ${index}.`,
      severity: (["critical", "high", "medium", "low"] as const)[Math.floor((index * 4) / findings)],
    })),
  });
}

/** `value` with every free text replaced. */
export function saying(text: string, value: AuditResult = varied): AuditResult {
  const free =
    /^(file|quote|title|what|why|fix|against|reason|input|expected|actual|path|failing|control|runner|expectation|red|green|diff|repository|branch|scope|access|payer|sandbox|tool|dir|command|code|message|output|job|fixBranch|source)$/;
  return JSON.parse(JSON.stringify(value), (key, item) => (free.test(key) ? text : item));
}
