import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("void-result", {
  flags: [
    { "a.js": "function total(a) { a.reduce(add); }\nshow(total(list) * 2); // !" },
    { "a.py": "def valid(a):\n    a > 0\nif valid(1): # !\n    pass" },
  ],
  spares: [
    { "a.js": "function stop() { halt(); }\nfunction f() { return stop(); }\nready && stop();" },
    {
      "a.py":
        "class A:\n    def __init__(self):\n        self.b = 1\n    def f(self):\n        raise NotImplementedError\nA().f().c",
    },
  ],
});
