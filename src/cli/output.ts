import { forTerminal } from "../report/text.js";

export function printJson(value: unknown): void {
  // JSON escapes most control characters itself, but not these, which a terminal also obeys.
  const json = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f]/g,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  );
  process.stdout.write(`${json}\n`);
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
