import { oneLine } from "./text.js";

/** A line of a summary: what a command is for, or the name of a fact, and its text. */
export type Fact = [label: string, text: string];

/** What a user can do with a branch of repairs that started at `base`. */
export function branchCommands(branch: string, base: string): Fact[] {
  return [
    ["Review", `git log -p ${base}..${branch}`],
    ["Keep", `git merge ${branch}`],
    ["Delete", `git branch -D ${branch}`],
  ];
}

export function factLines(facts: Fact[]): string[] {
  return facts.map(([label, text]) => `${`${label}:`.padEnd(8)}${oneLine(text)}`);
}
