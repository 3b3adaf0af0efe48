import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("zero-based-month", {
  flags: [
    { "a.js": "show(`${d.getFullYear()}-${d.getMonth()}`); // !\nshow(d.getDay() + '/' + d.getFullYear()); // !" },
  ],
  spares: [
    {
      "a.js":
        "show(`${d.getFullYear()}-${d.getMonth() + 1}`, names[d.getMonth()], d.getFullYear() * 12 + d.getMonth());",
    },
  ],
});
