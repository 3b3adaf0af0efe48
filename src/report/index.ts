import { groupBy } from "../contract/lists.js";
import type { AuditResult, ReportFormat } from "../contract/result.js";
import { maskerFor, maskResult, withSecretsOf } from "./secrets.js";

export interface ReportOptions {
  /** The audited text of a file. With it, the HTML report shows the lines around each finding. */
  readSource?: (file: string) => string | undefined;
}

type Render = (result: AuditResult, options: ReportOptions) => string | Promise<string>;

const formats: Record<ReportFormat, { extension: string; load: () => Promise<Render> }> = {
  markdown: { extension: "md", load: async () => (await import("./markdown/report.js")).renderMarkdown },
  json: { extension: "json", load: async () => (result) => `${JSON.stringify(result, null, 2)}\n` },
  sarif: { extension: "sarif", load: async () => (await import("./sarif.js")).renderSarif },
  html: { extension: "html", load: async () => (await import("./html/report.js")).renderHtml },
};

/** Secrets are masked here, so no format ever sees one. */
export async function renderReport(
  format: ReportFormat,
  result: AuditResult,
  options: ReportOptions = {},
): Promise<string> {
  const render = await formats[format].load();
  const mask = maskerFor(result);
  const byFile = groupBy(result.findings, ({ file }) => file);
  const readSource = (file: string) => {
    const source = options.readSource?.(file);
    return source && withSecretsOf(byFile.get(file) ?? [], mask)(source);
  };
  return render(maskResult(result, mask), { readSource });
}

export function defaultReportPath(format: ReportFormat): string {
  return `BUG_REPORT.${formats[format].extension}`;
}
