import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { renderReport } from "../../src/report/index.js";
import { renderInventory, renderStaticAnalysis } from "../../src/report/markdown/state.js";
import { topPriority } from "../../src/report/overview.js";
import { findingLines, summaryLines } from "../../src/report/terminal.js";
import { finding, large, proven, result, saying, varied } from "./samples.js";

test("the whole report", async () => {
  await expect(await renderReport("markdown", varied)).toMatchFileSnapshot("expected/report.md");
});

test("a partial or no-model run says so first", async () => {
  const opening = async (audit) => (await renderReport("markdown", audit)).split("\n\n")[1];
  expect(await opening(result({ status: "partial" }, { stoppedBy: "the quota ran out" }))).toBe(
    "> **This audit is partial.** It stopped early: the quota ran out. Run the same command again to go on.",
  );
  const none = result({}, { agent: { name: "none", models: [], access: "" } });
  expect(await opening(none)).toMatch(/^> \*\*No model read this code\./);
  expect(summaryLines(none)[0]).toMatch(/^No model read this code\./);
});

test("priority is severity, then likelihood, then silence, among upheld bugs", () => {
  const findings = [
    finding({ id: "possible", severity: "critical", status: "possible" }),
    finding({ id: "rare", likelihood: "rare", silent: true }),
    finding({ id: "loud", likelihood: "common" }),
    finding({ id: "silent", likelihood: "common", silent: true }),
    finding({ id: "low", severity: "low", likelihood: "common", silent: true }),
  ];
  expect(topPriority(findings).map(({ id }) => id)).toEqual(["silent", "loud", "rare", "low"]);
  expect(topPriority(large(40, 10).findings)).toHaveLength(10);
});

test("hostile text in every field stays text", async () => {
  const audit = saying("x</details><img src=x> [a](b) ![c](d) | `\n# e\n```\n<script>\x1b[2J");
  const pages = [
    await renderReport("markdown", audit),
    renderInventory(audit.files),
    renderStaticAnalysis(audit.checks),
  ];
  for (const page of pages) {
    const rendered = new MarkdownIt({ html: true }).render(page);
    expect(rendered).not.toMatch(/<(img|a|script)\b/);
    expect(rendered.match(/<h1>/g)).toHaveLength(1);
    expect(rendered.split("</details>")).toHaveLength(rendered.split("<details>").length);
  }
  expect([...summaryLines(audit), ...findingLines(audit.findings[1])].join("")).not.toMatch(/\p{Cc}/u);
});

test("1,000 findings in 50,000 files are all listed, in under 600 kB", async () => {
  const report = await renderReport("markdown", large(1000, 50_000));
  expect(report.match(/^### 3\.\d+ /gm)).toHaveLength(1000);
  expect(report.match(/^\*\*Proof:/gm)).toHaveLength(150);
  expect(report.length).toBeLessThan(600_000);
});

test("the terminal's summary and finding", async () => {
  const lines = [...summaryLines({ ...varied, report: "BUG_REPORT.md" }), "", ...findingLines(proven), ""];
  await expect(lines.join("\n")).toMatchFileSnapshot("expected/terminal.txt");
});
