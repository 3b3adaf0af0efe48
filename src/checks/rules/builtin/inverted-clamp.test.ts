import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("inverted-clamp", {
  flags: [{ "a.js": "const a = Math.min(0, Math.max(x, 100)); // !", "a.py": "a = max(255, min(0, x)) # !" }],
  spares: [{ "a.js": "const a = Math.min(100, Math.max(x, 0));" }],
});
