import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("syntax-error", {
  flags: [
    { "a.js": "const a = 1;\nlet { a } = b; // !" },
    { "a.js": "function f() {\n  return 1 +; // !\n}" },
    { "a.mjs": "export const a = { b: 1 c: 2 }; // !" },
    { "a.cjs": "module.exports = function (a {}; // !" },
    { "a.ts": "const a: = 1; // !" },
    { "a.js": "function f() {\n  g(); // !\n\n" },
    { "a.js": "export function f() {\n  const a = await g(); // !\n}" },
    { "a.jsx": "const a = <p style={{ top: 1 }} id=></p>; // !" },
    { "a.vue": "<template><p /></template>\n<script>\nexport default { a: }; // !\n</script>" },
    { "a.test.js": "test('a', () => { let = = 1; }); // !" },
  ],
  leads: [
    { "templates/component/a.js": "export default function $NAME$(%PROPS%) {} // !" },
    { "test/inputs/a.js": "let = = 1; // !" },
  ],
  spares: [
    { "a.js": "declare module 'a' {\n  declare function f<+T>(T, ?T): void;\n}" },
    { "a.js": "// @flow\nexport function f(a: ?string, b: {| c: number |}) {}" },
    { "a.js": "function f(a: ?string): number { return 1; }" },
    { "a.js": "export const a = <p>{1}</p>;" },
    { "a.js": "@sealed\nexport class A { @observable b = 1; }" },
    { "a.ts": "export class A { constructor(@Inject(B) private b: B) {} }" },
    { "a.js": "if (done) return;\nwith (a) { b = 010; }" },
    { "a.js": "#!/usr/bin/env node\nawait run();" },
    { "a.js": "export const <%= name %> = 1;" },
    { "a.js": "export class {{ className }} {}" },
    { "a.js": "const a = 1;\n{ const a = 2; }\nfor (const a of b) f(function a(a) {});" },
    { "a.js": "const b = a |> f(%);" },
    { "de.ts": '<?xml version="1.0"?>\n<TS version="2.1"></TS>' },
    { "test/fixtures/a.js": "let = = 1;", "src/__fixtures__/b.ts": "let = = 1;" },
  ],
});
