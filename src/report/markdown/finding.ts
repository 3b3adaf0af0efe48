import type { Finding, Proof } from "../../contract/finding.js";
import { capitalize, dedent, placeOf, unquoted } from "../text.js";
import { extensionOf, patchLabel, promisePlace, traitsOf } from "../wording.js";
import { code, fence, field, inline, literal } from "./escape.js";
import { bullets, collapsed, firstOf, paragraphs } from "./layout.js";

export function fullEntry(number: string, finding: Finding): string {
  const { promise, example, against, alsoAt = [], proof, patch, reason } = finding;
  const place = promise && promisePlace(promise);
  return paragraphs(
    opening(number, finding),
    fence(dedent(finding.quote), extensionOf(finding.file)),
    field("What", finding.what),
    field("Why it's a bug", finding.why),
    promise && `**Promise broken** (${place ? code(place) : "not from a file"}): ${promised(promise)}`,
    example && exampleOf(example),
    against && field("Evidence against", against),
    alsoAt.length > 0 &&
      paragraphs(
        "**The same fix cures:**",
        bullets(firstOf(alsoAt, 20, (other) => `${code(placeOf(other))}: ${inline(other.title)}`)),
      ),
    field("Suggested fix", finding.fix),
    field("Confidence", capitalize(finding.confidence)),
    reason && field(`Why ${finding.status}`, reason),
    proof && proofOf(finding.id, proof),
    patch && collapsed(`Patch (${patchLabel(patch, finding)})`, fence(patch.diff, "diff")),
  );
}

/** For the long tail of a very large report. */
export function shortEntry(number: string, finding: Finding): string {
  return paragraphs(
    opening(number, finding),
    field("What", finding.what),
    field("Why it's a bug", finding.why),
    field("Suggested fix", finding.fix),
    field("Confidence", capitalize(finding.confidence)),
  );
}

/** `[High] Title - file:lines`. */
export function headline(finding: Finding): string {
  return `[${capitalize(finding.severity)}] ${inline(finding.title)} - ${literal(placeOf(finding))}`;
}

function opening(number: string, finding: Finding): string {
  return paragraphs(
    `### ${number} ${headline(finding)}`,
    [code(finding.id), ...traitsOf(finding).map(literal)].join(" · "),
  );
}

/** The input is code to paste, so its lines are kept. */
function exampleOf({ input, expected, actual }: NonNullable<Finding["example"]>): string {
  return paragraphs(
    "**Example:**",
    fence(unquoted(input)),
    bullets([`Expected: ${inline(expected)}`, `Actual: ${inline(actual)}`]),
  );
}

/** A quote from a file is shown as written: it is often a comment or a signature, full of markup. */
function promised({ file, quote }: NonNullable<Finding["promise"]>): string {
  if (!file) return inline(quote);
  return quote.trim().includes("\n") ? `\n\n${fence(dedent(quote), extensionOf(file))}` : code(quote.trim());
}

function proofOf(id: string, { test, expectation, expected, actual, red, green, reached }: Proof): string {
  return paragraphs(
    `**Proof:** the test ${code(test.failing)} fails on this code and passes with the patch.`,
    bullets([
      expected !== undefined && `Expected: ${code(expected)}`,
      actual !== undefined && `Actual: ${code(actual)}`,
      `The expectation comes from: ${inline(expectation)}`,
      reached === "yes" && "Coverage shows that the test ran the quoted code.",
      `Run it again: ${code(`redhanded reproduce ${id}`)}`,
    ]),
    collapsed(
      "Test and its output",
      `${code(test.path)}, run with ${literal(test.runner)}. The control is ${code(test.control)}.`,
      fence(test.source, extensionOf(test.path)),
      "Before the patch:",
      fence(red, "text"),
      "After the patch:",
      fence(green, "text"),
    ),
  );
}
