import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("numbers-sorted-as-text", {
  flags: [
    { "a.ts": "const f = (all: number[]) => [...all].sort(); // !\nconst ids = parts.map(Number);\nids.sort(); // !" },
  ],
  spares: [{ "a.ts": "const f = (all: number[], names: string[]) => [all.sort((a, b) => a - b), names.sort()];" }],
});
