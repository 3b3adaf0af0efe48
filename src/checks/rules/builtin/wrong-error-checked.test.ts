import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("wrong-error-checked", {
  flags: [
    { "a.go": "package m\nfunc f() error {\n\tif closeErr := g(); err != nil { // !\n\t\treturn closeErr\n\t}\n}" },
  ],
  spares: [
    {
      "a.go":
        "package m\nfunc f() {\n\tif closeErr := g(); err == nil {\n\t\terr = closeErr\n\t}\n\tif err := g(); err != nil {\n\t}\n}",
    },
  ],
});
