import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("missing-module", {
  flags: [
    { "helpers.js": "", "a.js": "import './helprs.js'; // !" },
    { "Button.js": "", "a.js": "require('./button'); // !" },
  ],
  spares: [
    { "helpers.js": "", "a.js": "import './helpers';\nimport './generated/client.js';\nimport './version.js';" },
    { "button.ios.js": "", "buttons.js": "", "a.js": "import './button';" },
  ],
});
