import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("constant-alternative", {
  flags: [{ "a.js": "if (role === 'admin' || 'owner') allow(); // !", "a.py": "if a == 'y' or 'yes': # !\n    pass" }],
  spares: [{ "a.js": "const a = name || 'none', b = (size === 'big' && 'wide') || 'narrow';" }],
});
