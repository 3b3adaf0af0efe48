import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("method-not-called", {
  flags: [
    {
      "a.py":
        "class A:\n    def is_open(self):\n        return False\n    def f(self):\n        if self.is_open: # !\n            pass",
    },
  ],
  spares: [
    {
      "a.py":
        "class A:\n    @property\n    def is_open(self):\n        return False\n    def f(self):\n        if self.is_open:\n            pass",
    },
  ],
});
