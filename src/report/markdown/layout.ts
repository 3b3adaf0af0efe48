// These take Markdown that is already escaped, and leave out the parts that are absent.
import { figure } from "../text.js";

type Part = string | false | undefined;

export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function bullets(items: Part[]): string {
  return items.flatMap((item) => (item ? `- ${item}` : [])).join("\n");
}

export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

/** `summary` is HTML, so it must never hold untrusted text. */
export function collapsed(summary: string, ...parts: Part[]): string {
  return paragraphs(`<details>\n<summary>${summary}</summary>`, ...parts, "</details>");
}

/** The first `limit` items, and then how many more there are. */
export function firstOf<T>(items: T[], limit: number, render: (item: T) => string): string[] {
  const shown = items.slice(0, limit).map(render);
  return items.length > limit ? [...shown, `and ${figure(items.length - limit)} more`] : shown;
}
