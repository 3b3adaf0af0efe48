import { checkRule } from "../../../../test/rules/check-rule.js";

checkRule("dropped-promise", {
  flags: [
    { "a.js": "async function save() { await put(); }\ntry {\n  save(); // !\n} catch (error) { log(error); }" },
    {
      "a.py":
        "class A:\n    async def save(self):\n        await put()\n    async def f(self):\n        self.save() # !",
    },
  ],
  leads: [{ "a.js": "async function save() { await put(); }\nasync function f() {\n  save(); // !\n}" }],
  spares: [
    {
      "a.js":
        "async function main() { await put(); }\nmain();\ntry { await main(); void main(); main().catch(log); } catch {}",
    },
    { "a.js": "async function save() { try { await put(); } catch {} }\ntry { save(); } catch {}" },
  ],
});
