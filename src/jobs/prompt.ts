/** A part of a prompt under its own heading. One with no body is left out. */
export function section(heading: string, ...body: (string | undefined | false)[]): string {
  const parts = body.filter(Boolean);
  return parts.length === 0 ? "" : [`## ${heading}`, ...parts].join("\n\n");
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item.replaceAll("\n", " ")}`).join("\n");
}

/** Encloses text that is not ours in a fence that the text cannot close. */
export function fenced(text: string, language = ""): string {
  const longestRun = (text.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function assemblePrompt(parts: string[], schema: object): string {
  const answer = section(
    "Your answer",
    "Reply with one JSON object that fits this JSON Schema, and nothing else.",
    fenced(JSON.stringify(schema), "json"),
  );
  return [...parts.filter(Boolean), answer].join("\n\n");
}

/** Code runs at between three and four characters a token. */
export function estimateTokens(characters: number): number {
  return Math.ceil(characters / 3.5);
}
