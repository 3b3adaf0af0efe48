import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("promise-as-value", {
  flags: [
    {
      "b.js": "export async function may() { return false; }",
      "a.js": "import { may } from './b.js';\nif (!may()) stop(); // !",
    },
    { "a.js": "async function load() { return {}; }\nconst user = load(); // !\nshow(user.name);" },
    { "a.py": "async def may():\n    return False\nasync def f():\n    if may(): # !\n        pass" },
  ],
  spares: [
    {
      "a.js":
        "async function load() { return {}; }\nconst p = load();\np.catch(log);\nif (await load()) (await p).name;",
    },
    { "a.js": "async function* all() { yield 1; }\nall().next();" },
  ],
});
