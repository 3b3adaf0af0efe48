import { sum } from "../contract/lists.js";
import { readPrompt } from "../jobs/role.js";

/** Good advice that knows nothing of the repository, most useful first, with as many characters as `rules`. */
export function placeboFor(rules: string[]): string[] {
  const chosen: string[] = [];
  let room = lengthOf(rules);
  for (const line of readPrompt(new URL("./placebo.md", import.meta.url)).split("\n")) {
    const whole = line.slice("- ".length);
    const withoutReason = whole.replace(/\. .*/, ".");
    const rule = [whole, withoutReason].find(({ length }) => length <= room);
    if (!rule) continue;
    chosen.push(rule);
    room -= rule.length;
  }
  return chosen;
}

export function lengthOf(rules: string[]): number {
  return sum(rules, ({ length }) => length);
}
