import { forTerminal } from "../report/text.js";

export function printJson(value: unknown): void {
  process.stdout.write(`${asJson(value)}\n`);
}

/** Prints `{ [key]: items }` as `printJson` would, an item at a time: all together may be more than a string can hold. */
export async function printJsonList(key: string, items: object[]): Promise<void> {
  if (items.length === 0) return printJson({ [key]: items });
  process.stdout.write(`{\n  ${asJson(key)}: [\n`);
  for (const [index, item] of items.entries()) {
    const text = `    ${asJson(item).replaceAll("\n", "\n    ")}${index < items.length - 1 ? "," : "\n  ]\n}"}\n`;
    const failure = await new Promise((resolve) => process.stdout.write(text, resolve));
    if (failure) return;
  }
}

export function printLines(lines: string[]): void {
  process.stdout.write(asText(lines));
}

export function printErrorLines(lines: string[]): void {
  process.stderr.write(asText(lines));
}

function asText(lines: string[]): string {
  return lines.map((line) => `${forTerminal(line)}\n`).join("");
}

/** JSON escapes most control characters itself, but not these, which a terminal also obeys. */
function asJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );
}
