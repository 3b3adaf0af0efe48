import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("xor-as-power", {
  flags: [
    { "a.js": "const a = 2 ^ 31 - 1; // !", "a.py": "a = 5 * 10 ^ 3 # !", "a.go": "package m\nconst a = 2 ^ 10 // !" },
  ],
  spares: [{ "a.js": "const a = 0x2 ^ 0x10, b = flags ^ 2, c = 2 ** 3;" }],
});
