import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("nil-error-returned", {
  flags: [
    {
      "a.go":
        "package m\nfunc f() error {\n\tif err != nil {\n\t\treturn err\n\t}\n\tif err2 := g(); err2 != nil {\n\t\treturn err // !\n\t}\n}",
    },
  ],
  spares: [
    {
      "a.go":
        "package m\nfunc f() error {\n\tif err != nil {\n\t\treturn err\n\t}\n\terr = h()\n\tif err2 := g(); err2 != nil {\n\t\treturn err\n\t}\n}",
    },
  ],
});
