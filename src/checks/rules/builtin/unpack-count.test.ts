import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("unpack-count", {
  flags: [{ "b.py": "def split(a):\n    return a, 1, 2", "a.py": "from b import split\nx, y = split(1) # !" }],
  spares: [{ "a.py": "def f(a):\n    if a:\n        return 1, 2\n    return 1, 2, 3\nx, y = f(1)\nx, *y = f(0)" }],
});
