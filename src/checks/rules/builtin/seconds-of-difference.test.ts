import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("seconds-of-difference", {
  flags: [{ "a.py": "age = (now - created).seconds # !" }],
  spares: [{ "a.py": "age = (now - created).days * 86400 + (now - created).seconds" }],
});
