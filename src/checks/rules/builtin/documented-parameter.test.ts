import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("documented-parameter", {
  flags: [
    { "a.js": "/**\n * @param {{a: string}} user - who // !\n */\nexport function f(account) { g(); }" },
    { "a.py": 'def f(a):\n    """Does it.\n\n    :param int size: how big # !\n    """' },
    { "a.py": 'def f(a):\n    """Does it.\n\n    Args:\n        a: this\n        size (int): how big # !\n    """' },
  ],
  leads: [{ "a.js": "/**\n * @param {Task} task // !\n */\nfunction add(owner, item) { g(); }" }],
  spares: [
    { "a.js": "/** @param {string} name */\nfunction f(name$1) { g(); }" },
    { "a.js": "/**\n * @param {Function} done\n *   @param {Error} error\n */\nfunction f(done) { g(); }" },
    {
      "a.js":
        "/** @param {B} b */\nfunction f(/* b */) { g(); }\nclass A extends B {\n/** @param {B} b */\nf() { g(); } }",
    },
    { "a.js": "/**\n * @param {object} options\n * @param {string} options.name\n */\nfunction f({ name }) { g(); }" },
    { "a.js": "/**\n * @param {string} name\n * @param {string} the other\n */\nfunction f(_name, b) { g(); }" },
    { "a.js": "/** @param {string} name */\nfunction f() { g(arguments[0]); }" },
    { "a.py": 'def f(**options):\n    """:param size: how big"""' },
  ],
});
