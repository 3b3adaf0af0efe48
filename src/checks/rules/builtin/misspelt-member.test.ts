import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("misspelt-member", {
  flags: [
    { "a.js": "class A { constructor() { this.balance = 0; }\n  f() { return this.balence; } } // !" },
    {
      "b.js": "export const Status = { SHIPPED: 1 };",
      "a.js": "import { Status } from './b.js';\nset(Status.SHIPED); // !",
    },
    {
      "a.py":
        "class A:\n    def __init__(self):\n        self.balance = 0\nclass B(A):\n    def f(self):\n        return self.balence # !",
    },
  ],
  spares: [
    {
      "a.js":
        "class A extends Outside { constructor() { super(); this.listener = 0; } f() { return this.listeners; } }",
    },
    { "a.js": "class A { item = 0; f() { return this.items; } }\nnew A().items = [];" },
    { "a.py": "class A:\n    item = 0\n    def __getattr__(self, name):\n        return self.items" },
  ],
});
