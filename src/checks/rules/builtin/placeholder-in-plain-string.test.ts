import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("placeholder-in-plain-string", {
  flags: [
    {
      "a.js": "function f(id) { throw new Error('No user ${id}'); } // !",
      "a.py": "def f(id):\n    raise ValueError('No user {id}') # !",
    },
  ],
  spares: [
    {
      "a.js": "console.log('Write ${name} to insert it');",
      "a.py": "def f(id):\n    print('{id}'.format(id=id))\n    print(f'{id}')",
    },
  ],
});
