import type { AuditResult, Rejection } from "../../contract/result.js";
import { count } from "../../contract/words.js";
import { conditionsOf, leftOut } from "../overview.js";
import { capitalize } from "../text.js";
import { statusMeanings } from "../wording.js";
import { code, inline } from "./escape.js";
import { bullets, collapsed, firstOf, paragraphs } from "./layout.js";

export function methodology(result: AuditResult): string {
  const { method, limitations } = result.run;
  const groups = leftOut(result.files);
  return paragraphs(
    bullets(conditionsOf(result).map(([label, value]) => `**${label}:** ${inline(value)}`)),
    method.length > 0 && paragraphs("**What ran**", bullets(method.map(inline))),
    limitations.length > 0 && paragraphs("**Limitations**", bullets(limitations.map(inline))),
    groups.length > 0 &&
      paragraphs(
        "**Files that no model read** (`.bugaudit/inventory.md` lists every file)",
        bullets(
          firstOf(groups, 30, ({ outcome, reason, files }) => {
            const names = firstOf(files, 10, code).join(", ");
            return `${capitalize(outcome)}, ${count(files.length, "file")} (${inline(reason)}): ${names}`;
          }),
        ),
      ),
    result.rejected.length > 0 &&
      collapsed(
        `${count(result.rejected.length, "model claim")} that redhanded rejected`,
        bullets(firstOf(result.rejected, 100, rejection)),
      ),
    "**What a status means**",
    bullets(Object.entries(statusMeanings).map(([status, meaning]) => `**${capitalize(status)}:** ${meaning}`)),
  );
}

function rejection({ title, file, reason, job }: Rejection): string {
  return `${inline(title ?? "An answer")}${file ? ` in ${code(file)}` : ""}: ${inline(reason)} (job ${code(job)})`;
}
