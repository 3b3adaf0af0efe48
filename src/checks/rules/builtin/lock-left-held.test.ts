import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("lock-left-held", {
  flags: [
    {
      "a.go": "package m\nfunc f() error {\n\tmu.Lock()\n\tif err != nil {\n\t\treturn err // !\n\t}\n\tmu.Unlock()\n}",
    },
  ],
  spares: [
    {
      "a.go":
        "package m\nfunc f() error {\n\tmu.Lock()\n\tif err != nil {\n\t\tmu.Unlock()\n\t\treturn err\n\t}\n\tmu.Unlock()\n}",
    },
  ],
});
