import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("rounding-after-division", {
  flags: [
    { "a.go": "package m\nvar a = math.Ceil(float64(total / size)) // !", "a.py": "a = math.ceil(total // size) # !" },
  ],
  spares: [
    { "a.go": "package m\nvar a = math.Ceil(float64(total) / float64(size))", "a.py": "a = math.ceil(total / size)" },
  ],
});
