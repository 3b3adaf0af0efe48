import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("in-place-result", {
  flags: [{ "a.py": "names = text.split()\nnames = names.sort() # !" }],
  spares: [{ "a.py": "rows = db.find()\nrows = rows.sort('age')" }],
});
