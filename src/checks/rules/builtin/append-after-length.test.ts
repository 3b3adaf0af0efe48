import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("append-after-length", {
  flags: [
    {
      "a.go":
        "package m\nfunc f() {\n\tids := make([]int, len(all)) // !\n\tfor _, a := range all {\n\t\tids = append(ids, a)\n\t}\n}",
    },
  ],
  spares: [
    { "a.go": "package m\nfunc f() {\n\tids := make([]int, len(all))\n\tcopy(ids, all)\n\tids = append(ids, 1)\n}" },
  ],
});
