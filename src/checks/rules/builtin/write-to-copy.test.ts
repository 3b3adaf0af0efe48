import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("write-to-copy", {
  flags: [{ "a.go": "package m\ntype C struct{ n int }\nfunc (c C) Set(n int) {\n\tc.n = n // !\n}" }],
  spares: [
    {
      "a.go":
        "package m\ntype C struct{ n int; *D }\nfunc (c C) With(n int) C {\n\tc.n = n\n\treturn c\n}\nfunc (c *C) Set() { c.n = 1 }\nfunc (c C) Shared() { c.d = 1 }",
    },
  ],
});
