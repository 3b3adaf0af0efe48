import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("boolean-comparator", {
  flags: [{ "a.js": "list.sort((a, b) => a.age > b.age); // !" }],
  spares: [{ "a.js": "list.sort((a, b) => (a.age > b.age ? 1 : -1));" }],
});
