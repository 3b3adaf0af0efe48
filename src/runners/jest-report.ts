import { inspect, stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { parseObject } from "./project.js";
import { failedFile, type Report, type Reported, valuesIn, withoutFrames } from "./results.js";

/** Reads the JSON report that Jest defined and Vitest also writes. */
export function readJestReport(text: string): Report {
  const files = reportSchema.safeParse(parseObject(text)).data?.testResults;
  const tests = files?.flatMap(({ name: file, status, message, assertionResults }) => {
    const tests = assertionResults.map((test): Reported => {
      const names = [...test.ancestorTitles.filter(Boolean), test.title];
      if (test.status !== "failed") return { file, names, outcome: test.status === "passed" ? "passed" : "skipped" };
      const message = withoutFrames(
        stripVTControlCharacters(test.failureMessages?.join("\n") ?? ""),
        /node_modules\/|node:|<anonymous>\)/,
      );
      return { file, names, outcome: "failed", message, ...comparedIn(message, test.failureDetails?.[0]) };
    });
    const failedOutsideTests = status === "failed" && !tests.some(({ outcome }) => outcome === "failed");
    return failedOutsideTests ? [...tests, failedFile(file, message ?? "")] : tests;
  });
  return { tests: tests ?? [], complete: tests !== undefined };
}

const jestValues = /^Expected: (?<expected>.+)\nReceived: (?<actual>.+)$/m;
const vitestValues =
  /^(?:AssertionError: )?expected (?<actual>.+) to (?:be(?= .* \/\/ Object\.is)|(?:deeply |strictly )?equal) (?<expected>.+?)(?: \/\/ Object\.is.*)?$/m;

function comparedIn(message: string, details: unknown): Pick<Reported, "expected" | "actual"> {
  const stated = [jestValues, vitestValues].map((pattern) => valuesIn(message, pattern)).find(({ actual }) => actual);
  const compared = matcherSchema.safeParse(details).data?.matcherResult;
  if (stated || !compared) return stated ?? {};
  const [expected, actual] = [compared.expected, compared.actual].map((value) => inspect(value, { depth: 6 }));
  // These went through JSON, which makes null of NaN, empties a Map and drops what is undefined.
  return expected === actual || /null|undefined|\{\}/.test(`${expected} ${actual}`) ? {} : { expected, actual };
}

const matcherSchema = z.object({
  matcherResult: z.object({ expected: z.unknown(), actual: z.unknown(), pass: z.literal(false) }),
});

const reportSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()).nullish(),
          failureDetails: z.array(z.unknown()).optional(),
        }),
      ),
    }),
  ),
});
