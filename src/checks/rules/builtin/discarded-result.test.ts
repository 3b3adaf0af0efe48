import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("discarded-result", {
  flags: [{ "a.js": "name.trim(); // !\npath.replace(/a/g, 'b'); // !", "a.py": "line.strip() # !" }],
  spares: [
    {
      "a.js": "location.replace('/a');\nnode.classList.replace('a', 'b');\ntext.replace(/a/g, (hit) => all.push(hit));",
      "a.py": "try:\n    a.upper()\nexcept AttributeError:\n    pass",
    },
  ],
});
