import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("time-layout", {
  flags: [{ "a.go": 'package m\nvar a = t.Format("YYYY-MM-DD") // !\nvar b = t.Format("2006-01-02 03:04") // !' }],
  spares: [{ "a.go": 'package m\nvar a = t.Format("2006-01-02 15:04")\nvar b = t.Format("2006-01-02 03:04 PM")' }],
});
