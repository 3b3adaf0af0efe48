import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("lost-exports", {
  flags: [
    { "a.js": "exports.load = load; // !\nmodule.exports = { save };" },
    { "a.js": "module.export = { save }; // !" },
  ],
  spares: [{ "a.js": "module.exports = { save };\nexports = module.exports;\nexports.load = load;" }],
});
