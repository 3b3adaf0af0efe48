import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("unknown-argument", {
  flags: [
    { "a.py": "def f(timeout=1):\n    pass\nf(timout=2) # !" },
    { "b.js": "export function f({ retries = 1 }) {}", "a.js": "import { f } from './b.js';\nf({ retires: 3 }); // !" },
    { "a.js": "function f(options) { return options.userId; }\nf({ userID: 3 }); // !" },
  ],
  spares: [
    { "a.py": "def f(timeout=1, **rest):\n    pass\nf(timout=2)" },
    { "a.js": "function f({ retries, ...rest }) {}\nf({ retires: 3 });\nfunction g({ a }) {}\ng({ a: 1, other: 2 });" },
  ],
});
