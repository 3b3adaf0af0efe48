import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("identical-operands", {
  flags: [{ "a.js": "list.sort((a, b) => a.age - a.age); // !", "a.py": "if a.x > 0 and a.x > 0: # !\n    pass" }],
  spares: [
    { "a.js": "const found = user && user.active && user;" },
    { "a.js": "if (x !== x || a.x !== a.x || (next() && next()) || (a.b && step() && a.b)) stop();" },
  ],
});
