import { inspect, stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { parseObject } from "./project.js";
import { failedFile, type Reported } from "./results.js";

/** Reads the JSON report that Jest defined and Vitest also writes. */
export function readJestReport(text: string): Reported[] {
  const files = reportSchema.safeParse(parseObject(text)).data?.testResults ?? [];
  return files.flatMap(({ name: file, status, message, assertionResults }) => {
    const tests = assertionResults.map((test): Reported => {
      const names = [...test.ancestorTitles.filter(Boolean), test.title];
      if (test.status !== "failed") return { file, names, outcome: test.status === "passed" ? "passed" : "skipped" };
      const message = stripVTControlCharacters(test.failureMessages?.join("\n") ?? "").replace(
        /\n\s+at .*(node_modules\/|node:|<anonymous>\)).*/g,
        "",
      );
      return { file, names, outcome: "failed", message, ...valuesIn(message, test.failureDetails?.[0]) };
    });
    const failedOutsideTests = status === "failed" && !tests.some(({ outcome }) => outcome === "failed");
    return failedOutsideTests ? [...tests, failedFile(file, message ?? "")] : tests;
  });
}

function valuesIn(message: string, details: unknown): Pick<Reported, "expected" | "actual"> {
  const compared = matcherSchema.safeParse(details).data?.matcherResult;
  if (compared)
    return { expected: inspect(compared.expected, { depth: 6 }), actual: inspect(compared.actual, { depth: 6 }) };
  const [, actual, expected] =
    /^AssertionError: expected (.+) to (?:be|(?:deeply |strictly )?equal) (.+?)(?: \/\/ .*)?$/m.exec(message) ?? [];
  return { expected, actual };
}

const matcherSchema = z.object({
  matcherResult: z.object({ expected: z.json(), actual: z.json(), pass: z.literal(false) }),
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
