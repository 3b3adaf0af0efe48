import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("missing-export", {
  flags: [
    { "b.js": "export const total = 1;", "a.js": "import { totl } from './b.js'; // !\nimport b from './b.js'; // !" },
    { "c.ts": "export const c = 1;", "b.ts": "export * from './c';", "a.ts": "export { c, d } from './b'; // !" },
    { "b.js": "export const b = 1;", "a.js": "import * as all from './b.js';\nall.c(); // !" },
    { "b.js": "module.exports = { b: 1 };", "a.js": "const { c } = require('./b'); // !\nc();" },
    {
      "p/__init__.py": "",
      "p/b.py": "def load():\n    pass",
      "p/a.py": "from .b import lod # !\nfrom p import b\nb.save() # !",
    },
  ],
  spares: [
    { "b.py": "b = 1", "a.py": "if TYPE_CHECKING:\n    from b import C" },
    { "b.ts": "export interface B {}\nexport enum C {}", "a.ts": "import { B, C } from './b';" },
    { "b.js": "export * from 'left-pad';", "a.js": "import { pad } from './b.js';" },
    { "b.js": "exports.b = 1;", "a.js": "import all from './b.js';\nif (all.c) all.c();" },
    { "b.js": "Object.assign(module.exports, other);", "a.js": "const { c } = require('./b');\nc();" },
    { "b.js": "/** @typedef {string} Id */\nexport const b = 1;", "a.ts": "import type { Id } from './b.js';" },
    { "b.vue": "<script setup>\nconst a = 1;\n</script>", "a.js": "import B from './b.vue';" },
    {
      "b.py": "from os import *",
      "c.py": "def __getattr__(name):\n    pass",
      "a.py": "from b import path\nfrom c import d",
    },
    { "b.py": "b = 1", "a.py": "try:\n    from b import c\nexcept ImportError:\n    c = None" },
  ],
});
