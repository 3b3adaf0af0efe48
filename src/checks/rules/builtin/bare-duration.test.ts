import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("bare-duration", {
  flags: [{ "a.go": "package m\nvar c = http.Client{Timeout: 30} // !\nfunc f() { time.Sleep(500) } // !" }],
  spares: [
    { "a.go": "package m\nvar c = Config{Timeout: 30}\nfunc f() { time.Sleep(5 * time.Second); time.Sleep(1e9) }" },
  ],
});
