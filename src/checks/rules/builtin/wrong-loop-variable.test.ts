import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("wrong-loop-variable", {
  flags: [
    {
      "a.js": "for (let j = 0; j < n; i++) f(j); // !",
      "a.go": "package m\nfunc f() {\n\tfor j := 0; j < n; i++ { // !\n\t}\n}",
    },
  ],
  spares: [{ "a.js": "for (let at = 0; at < n; count++) at += step();" }],
});
