import { causeOf } from "../runners/cause.js";
import type { Cause, TestRun } from "../runners/index.js";

/**
 * Whose fault it is that a suite failed before any fix. Undefined when nothing failed. One test that the code fails
 * makes it `code`: the suite can run here, and each failed test still carries its own cause.
 */
export function classifyFailure(run: TestRun): Cause | undefined {
  switch (run.kind) {
    case "unavailable":
    case "timed-out":
      return "environment";
    case "did-not-load":
      return run.cause;
    case "crashed":
      return causeOf(run.output);
    case "finished": {
      const causes = run.tests.filter(({ outcome }) => outcome === "failed").map(({ cause = "code" }) => cause);
      return causes.includes("code") ? "code" : causes[0];
    }
  }
}
