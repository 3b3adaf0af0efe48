import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("index-past-end", {
  flags: [
    {
      "a.js": "for (let i = 0; i <= a.length; i++) sum += a[i]; // !",
      "a.py": "for i in range(len(a) + 1): # !\n    print(a[i])",
      "a.go": "package m\nfunc f() {\n\tfor i := 0; i <= len(a); i++ { // !\n\t\tg(a[i])\n\t}\n}",
    },
  ],
  spares: [
    {
      "a.js":
        "for (let i = 0; i <= a.length; i++) if (i === a.length || a[i] === ',') cut();\nfor (let i = 1; i <= a.length; i++) f(a[i - 1]);",
    },
  ],
});
