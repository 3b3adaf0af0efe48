import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("swapped-arguments", {
  flags: [
    {
      "b.js": "export function resize(width, height) {}",
      "a.js": "import { resize } from './b.js';\nresize(box.height, box.width); // !",
    },
    { "b.py": "def login(user, password):\n    pass", "a.py": "from b import login\nlogin(password, user) # !" },
    {
      "go.mod": "module m",
      "b.go": "package m\nfunc login(user, password string) {}",
      "a.go": "package m\nfunc f(user, password string) {\n\tlogin(password, user) // !\n}",
    },
  ],
  leads: [
    {
      "b.js": "export function link(node, parentNode) {}",
      "a.js": "import { link } from './b.js';\nlink(parentNode, node); // !",
    },
  ],
  spares: [
    { "a.js": "function f(width, height) { if (width < height) return f(height, width); }" },
    {
      "b.js": "export function resize(width, height) {}",
      "a.js": "import { resize } from './b.js';\nif (rotated) resize(height, width);",
    },
    {
      "b.py": "def login(user, password):\n    pass",
      "a.py": "from b import login\nlogin(password=password, user=user)",
    },
  ],
});
