import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("trim-as-prefix", {
  flags: [
    { "a.py": "a = name.rstrip('.json') # !", "a.go": 'package m\nvar a = strings.TrimLeft(url, "https://") // !' },
  ],
  spares: [{ "a.py": "a = name.rstrip('\\r\\n').lstrip('0123456789').rstrip('/')" }],
});
