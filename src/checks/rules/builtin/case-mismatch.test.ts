import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("case-mismatch", {
  flags: [
    {
      "a.js": "if (a.toLowerCase() === 'Admin') allow(); // !\nb.toUpperCase().startsWith('get'); // !",
      "a.py": "b = 'Error' in a.lower() # !",
    },
  ],
  spares: [{ "a.js": "if (a.toLowerCase() === 'admin-1' || a === 'Admin') allow();" }],
});
