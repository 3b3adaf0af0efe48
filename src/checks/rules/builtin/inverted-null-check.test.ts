import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("inverted-null-check", {
  flags: [
    {
      "a.js": "if (!user && user.id > 0) stop(); // !",
      "a.py": "if a is not None or a.b: # !\n    pass",
      "a.go": "package m\nvar b = a == nil && a.size > 0 // !",
    },
  ],
  spares: [
    {
      "a.js": "if (!user || user.id || (a === null && a?.b)) stop();",
      "a.py": "if not a and a.b:\n    pass",
      "a.go": "package m\nvar b = a == nil && a.Empty()",
    },
  ],
});
