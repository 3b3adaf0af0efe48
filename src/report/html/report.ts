import type { AuditResult } from "../../contract/result.js";

export function renderHtml(_result: AuditResult): string {
  throw new Error("The HTML report is not built yet.");
}
