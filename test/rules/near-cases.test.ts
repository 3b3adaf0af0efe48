// Code that is close to what a rule flags or spares. `// !` marks a finding and `// ?` a lead; there are no others.
import { beforeAll, expect, test } from "vitest";
import { prepare, reportsOf } from "./check-rule.js";

const js = (text: string) => ({ "a.js": text });
const py = (text: string) => ({ "a.py": text });
const go = (text: string) => ({ "a.go": `package a\n${text}` });
const chain = (link: (at: number) => string) => Array.from({ length: 3000 }, (_, at) => link(at)).join("\n");

const cases: [rule: string, files: Record<string, string>][] = [
  ["append-after-length", go("func f() {\nall := make([]int, len(x)) // !\nall = append(all, 1)\n_ = all[0] == 1\n}")],
  ["argument-count", py("def f(a, /, **rest):\n    return a\nf(a=1) # !")],
  ["argument-count", py("def f(a):\n    return a\nf()  # noqa: E501 pylint: disable=E1120")],
  ["argument-count", js("function f(a) { g(a); }\nf(1, 2); // !\nf(3, 4);")],
  ["argument-count", js("/** @param {number} [b=1] */\nfunction f(a, b) { return a * b; }\nf(1);")],
  ["argument-count", js("function f(a, b) { if (a.length) return 0; return b.id; }\nf(x);")],
  ["argument-count", js("function f(a, b) { a.id ??= b.id; }\nf(x);")],
  ["argument-count", js("class A { static f() { g(); } static set() { this.f = h; } }\nA.f(1);")],
  ["argument-count", js("const a = { f() { g(); }, set() { this.f = h; } };\na.f(1);")],
  ["argument-count", { "b.js": "module.exports = { f() { g(); }, ...more };", ...js("require('./b').f(1);") }],
  ["argument-count", { "b.js": "exports.f = () => g();", ...js("(require) => require('./b').f(1);") }],
  ["argument-count", js("function f(a) { g(a); }\nconst type = 1;\nf({ type: ignored }, 2); // !")],
  [
    "argument-count",
    {
      "snapshots/a.js": "function f(a) { g(a); }\nf(1, 2); // !",
      "test/snapshots/a.js": "function f(a) { g(a); }\nf(1, 2);",
    },
  ],
  ["argument-count", { "b.py": "def f():\n    g()", ...py("from b import f\nfrom c import *\nf(1)") }],
  [
    "argument-count",
    py("def a():\n  def f():\n    g()\n  def b():\n    def c():\n      nonlocal f\n      f = h\n  f(1)"),
  ],
  ["argument-count", py("def a():\n  def f():\n    g()\n  def b():\n    global f\n    f(1)")],
  ["argument-count", py("class P:\n  def __init__(self):\n    g()\nmatch x:\n  case P(): pass\nP(1) # !")],
  [
    "argument-count",
    py(
      "class X:\n  def f(self):\n    g()\nclass Y:\n  def f(self, a):\n    g()\nclass A(X, Y): pass\nclass B(X): pass\nclass C(A, B): pass\nC().f(1) # !",
    ),
  ],
  ["argument-count", py(`${chain((at) => `class C${at + 1}(C${at}): pass`)}\nC3000().f(1)`)],
  ["async-callback", js("const upstream = all.filter(async (a) => a); // !")],
  ["constant-alternative", py('if x == "a" or x == "b" or "c": # !\n    pass')],
  [
    "discarded-result",
    py('with open(p) as f:\n    a.strip() # !\nwith raises(E):\n    a.strip()\nos.replace("a", "b")'),
  ],
  ["documented-parameter", js("/** @param {A} a\n  * @param {B} size // !\n */\nfunction f(a, b) { g(); }")],
  ["documented-parameter", js("/** @param {A} größe */\nfunction f(größe) { g(); }")],
  ["documented-parameter", py('def f(a):\n    """Does it.\n\n    Args:\n        size: how big""" # !')],
  ["dropped-promise", js("async function f() { try { a(); } catch {} await b(); }\ntry {\n  f(); // !\n} catch {}")],
  ["error-not-thrown", py("with pytest.raises(TypeError):\n    MyError()")],
  ["identical-operands", js("if (a || b || a) g(); // !")],
  ["impossible-condition", js("if (x < 5 && x > 5) g(); // !\nif (x <= 5 && x >= 5) g();\nif (x >= 0 || x < 0) g();")],
  ["in-place-result", py("def a():\n    rows = []\nasync def b(rows):\n    rows = rows.sort()")],
  ["index-past-end", js("for (let i = 0; i <= a.length; i++) { last = i; out[0] = data[i] + a[i]; } // !")],
  ["index-past-end", go("func f(m map[int]int) { for i := 1; i <= len(m); i++ { g(m[i]) } }")],
  [
    "lock-left-held",
    go(
      "func f() error {\nmu.Lock()\nif a {\nmu.Unlock()\nreturn nil\n}\nif b {\nreturn err // !\n}\nmu.Unlock()\nreturn nil\n}",
    ),
  ],
  ["lost-exports", js("exports.a = 1;\nmodule.exports = { ...module.exports, b };")],
  ["lost-exports", js("exports.get = 1; // !\nmodule.exports = { getAll };")],
  ["lost-exports", js("const module = {};\nmodule.export = 1;")],
  ["missing-export", { "b.js": "export const a = 1;", ...js("import { valueOf } from './b.js'; // !") }],
  [
    "missing-export",
    {
      "b.py": "a = 1",
      ...py(
        "import b\nif x: pass\nelif hasattr(b, 'c'): b.c\nhasattr(b, 'd') and b.d\ntry: b.e\nexcept Exception: pass",
      ),
    },
  ],
  ["missing-export", { "sys.py": "a = 1", ...py("import sys\nsys.argv") }],
  ["missing-export", { "p/__init__.py": "", "p/q/r/s.py": "", ...py("from p import q") }],
  ["missing-export", { "c.py": "default = 1", "b.py": "from c import *", ...py("from b import default") }],
  [
    "missing-module",
    {
      "style.js": "",
      "styles.scss": "",
      "user.model.js": "",
      ...js("import './styles.css';\nimport './user.modle'; // !"),
    },
  ],
  ["misspelt-member", js("class A { constructor(o) { Object.assign(this, o); } count() { return this.counts; } }")],
  ["misspelt-member", js("class A { names() { return this.name; } } // !")],
  ["misspelt-member", js("class A { close() { if (this.closed) g(); } } // ?")],
  ["nil-error-returned", go("func f() error {\nif err != nil { return err }\nif err2 != nil { return s.err }\n}")],
  ["numbers-sorted-as-text", js("['a', 10].sort();")],
  ["promise-as-value", js("async function open() { await a(); }\nopen().close(); // !")],
  ["rounding-after-division", go("func f(a, b float64) { math.Ceil(float64(a / b)) }")],
  ["swapped-arguments", js("function area(width, height) { g(); }\narea(height, width); // !")],
  ["swapped-arguments", go("func put(name, value string) {}\nfunc f() { put(name, other.put(value, name)) }")],
  ["syntax-error", js("let a;\nvar a; // !")],
  ["syntax-error", js("const a = '{|';\nlet = = 1; // !")],
  ["time-constant", js("const minInSeconds = 5, hoursInMs = 5;")],
  ["time-constant", py("def f(seconds_per_hour: int = 360): pass # !")],
  ["time-constant", go("const secondsPerMinute = 074")],
  ["write-to-copy", go("type A struct { n int }\nfunc (a A) Halve() {\na.n /= 2 // !\n}")],
  [
    "wrong-loop-variable",
    js(
      "for (let j = 0; j < n; i++) { if (j <= k && j) f(j, k); z = 1; } // !\nfor (let j = 1; j < n; i++) { j ^= 2; }",
    ),
  ],
  ["wrong-loop-variable", js("for (let j = 0; j < n; i++) a[j] = b[k][j] = c[k + j] = 0; // !")],
  ["wrong-loop-variable", js("for (let j = 0; j < n; i++) [j] = f();\nfor (let j = 0; j < n; i++) [k, j] = f();")],
  [
    "zero-based-month",
    js("valid = d.getFullYear() + '-' + d.getMonth() + 1; // !\nb = d.getFullYear() + '-' + (d.getMonth() + offset);"),
  ],
  ["zero-based-month", js("key = d.getFullYear() + '-' + d.getMonth(); // ?")],
];

let run: Awaited<ReturnType<typeof prepare>>;
beforeAll(async () => {
  run = await prepare(cases.map(([, files]) => files));
});

test.each(cases.map(([rule, files], index) => ({ rule, files, index })))(
  "$rule, case $index",
  async ({ rule, files, index }) => {
    const marked = Object.entries(files).flatMap(([path, text]) =>
      text.split("\n").flatMap((line, at) => {
        const mark = /(?:\/\/|#) ([!?])$/.exec(line)?.[1];
        return mark ? `${mark === "!" ? "finding" : "lead"} ${index}/${path}:${at + 1}` : [];
      }),
    );
    const result = await run(index);
    expect([result.failures, reportsOf(rule, result)]).toEqual([[], marked]);
  },
);
