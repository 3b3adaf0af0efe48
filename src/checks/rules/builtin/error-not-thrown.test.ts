import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("error-not-thrown", {
  flags: [{ "a.js": "if (bad) new TypeError('bad'); // !", "a.py": "if bad:\n    ValueError('bad') # !" }],
  spares: [
    {
      "a.js": "if (bad) throw new Error('bad');\nlogError('bad');",
      "a.py": "def ShowError(a):\n    pass\nShowError('bad')",
    },
  ],
});
