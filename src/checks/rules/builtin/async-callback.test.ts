import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("async-callback", {
  flags: [
    { "a.js": "const open = all.filter(async (a) => await isOpen(a)); // !" },
    { "a.js": "function f() {\n  all.forEach(async (a) => { out.push(await g(a)); }); // !\n  return out;\n}" },
  ],
  leads: [{ "a.js": "all.forEach(async (a) => { await save(a); }); // !" }],
  spares: [{ "a.js": "await Promise.all(all.map(async (a) => save(a)));" }],
});
