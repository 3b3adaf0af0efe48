import { expect, test } from "vitest";
import { noUsage } from "../../src/fleet/messages.js";
import { renderRollUpHtml } from "../../src/fleet/roll-up.js";
import { hunted } from "../support/cli.js";

test("within a severity, repositories take turns, and each bug links to its place in a report", () => {
  const row = (repo: string, ...levels: string[]) => {
    const findings = levels.map((severity, index) =>
      hunted("a.js", 1, "", { id: `${repo}${index}`, severity, status: "confirmed", tags: [] }),
    );
    return { result: { repo, status: "complete", usage: noUsage, findings }, folder: repo, notes: [] };
  };
  const rows = [row("a", "critical", "critical", "high"), row("b", "high", "high")];
  const page = renderRollUpHtml({ status: "complete", usage: noUsage, repos: rows.map(({ result }) => result) }, rows);
  expect([...page.matchAll(/BUG_REPORT\.html#(\w+)/g)].map(([, id]) => id)).toEqual(["a0", "a1", "a2", "b0", "b1"]);
});
