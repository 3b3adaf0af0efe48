import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("impossible-condition", {
  flags: [
    { "a.js": "if (role !== 'admin' || role !== 'owner') deny(); // !", "a.py": "if n < 0 and n > 100: # !\n    pass" },
  ],
  spares: [{ "a.js": "if ((a !== 'x' && a !== 'y') || n < 0 || n > 100 || (m > 0 && m < 9)) deny();" }],
});
