import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("argument-count", {
  flags: [
    { "a.js": "function add(a, b) { return a + b; }\nadd(1); // !\nadd(1, 2, 3); // !" },
    { "b.js": "export const size = (list) => list.length;", "a.js": "import { size } from './b.js';\nsize(); // !" },
    { "b.js": "export default function f(a) { g(a); }", "a.js": "import f from './b.js';\nf(1, 2); // !" },
    { "b.js": "exports.f = (a, b) => a * b;", "a.js": "const { f } = require('./b');\nf(1); // !" },
    {
      "b.js": "function f(a) { g(a); }\nmodule.exports = { f };",
      "a.js": "const b = require('./b');\nb.f(1, 2); // !",
    },
    { "b.js": "module.exports = function (a) { return a.id; };", "a.js": "const f = require('./b');\nf(); // !" },
    {
      "c.ts": "export function f(a: string, b: number) {}",
      "b.ts": "export * from './c';",
      "a.ts": "import { f } from './b';\nf('a'); // !",
    },
    {
      "a.js": "class A { constructor(a) { this.id = a.id; } f(a) { g(a); } g() { this.f(1, 2); } } // !\nnew A(); // !",
    },
    {
      "a.js":
        "function total(items, rate) { if (!items.length) return 0; return sum(items) * rate; }\ntotal(list); // !",
    },
    { "b.py": "def f(a, b, *, c=1):\n    return a", "a.py": "from b import f\nf(1) # !\nf(1, 2, 3) # !" },
    {
      "a.py":
        "class A:\n    def __init__(self, a):\n        self.f() # !\n    def f(self, b):\n        print(b)\nA() # !",
    },
  ],
  leads: [{ "a.js": "class A { constructor() { g(); } }\nclass B extends A { constructor(b) { super(b); } } // !" }],
  spares: [
    // A known gap: a parameter that is only stored or passed on is so often optional that nothing is said.
    { "a.js": "function user(name, email) { return { name, email }; }\nuser('a');" },
    { "a.js": "function f(a /*, context */) { g(a); }\nf(1, 2);" },
    { "a.py": "class A:\n    def wrap(f):\n        return f\n    g = wrap(print)" },
    { "a.js": "function f(a, b) { return b ? a + b : a; }\nf(1);" },
    { "a.js": "function f(a, b) { b = b || 1; return a * b; }\nf(1);" },
    { "a.js": "function f(a, done) { if (!a) return; done(); }\nf(null);" },
    { "a.js": "function f() { return arguments[0]; }\nconst g = (...all) => all;\nf(1); g(1, 2);" },
    { "a.js": "function f(a, b) { return a + b; }\nf(...pair);\nfunction g(f) { f(1); }" },
    { "a.js": "let log = () => 1;\nif (debug) log = console.log;\nlog(1);\nfunction noop() {}\nnoop(1);" },
    { "a.js": "class A { f() { g(); } run() { this.f(1); } }\nclass B extends A { f(a) { g(a); } }" },
    { "a.ts": "function f(a: string): void;\nfunction f(): void;\nfunction f(a?: string) {}\nf();" },
    { "a.ts": "const f: Handler = (a) => a;\nf(1, 2);\nfunction g(this: A, a?: number) {}\ng();" },
    { "a.ts": "function f(a: string) {}\n// @ts-expect-error\nf();" },
    { "a.py": "@inject\ndef f(db, a):\n    return a\nf(1)" },
    { "a.py": "def f(a, b):\n    return a\nf(1, b=2)\nf(*pair)\ntry:\n    f(1)\nexcept TypeError:\n    pass" },
    {
      "a.py":
        "class A:\n    def f(self, a):\n        return a\n    @staticmethod\n    def g(a):\n        return a\nA.f(A(), 1)\nA().g(1)",
    },
  ],
});
