import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("listener-never-removed", {
  flags: [{ "a.js": "window.removeEventListener('resize', this.draw.bind(this)); // !" }],
  spares: [{ "a.js": "window.removeEventListener('resize', this.draw);" }],
});
