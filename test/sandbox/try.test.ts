import { expect, test } from "vitest";
import { tryScript } from "../../src/sandbox/try.js";
import { program, testWith } from "../support/needs.js";
import { open } from "./support.js";

const { workspace } = await open({
  "src/a.cjs": "exports.value = 1;",
  "src/shop.py": "value = 2",
  "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
  "src/data.json": '{ "n": 5 }',
  "src/types.ts": "export interface Shape { size: number }\nexport type Id = string;\nexport const unit = 1;",
  "src/index.ts": 'export { Shape, unit } from "./types";\nexport type { Id } from "./types.js";',
  "src/everything.ts": `
    import { Shape, unit, type Id } from "@/index";
    import { Nothing } from "not-installed";
    import data from "./data.json";
    declare const elsewhere: Nothing;
    namespace Only { export type T = 1 }
    export enum Level { Low, High = Low + 5, Higher, Name = "n" }
    abstract class Base<T> { abstract area(): T; protected static readonly kind?: string = "b"; constructor(public id: Id) {} }
    class Square extends Base<number> implements Shape {
      size!: number;
      [key: string]: unknown;
      constructor(private readonly side: number = 2, other?: string) { super("s"); }
      area(): number;
      area(this: Square, scale?: number): number { return this.side ** 2 * (scale ?? unit)!; }
    }
    const pick = async <T,>(
      { a }: { a: T }, ...rest: T[]
    ): Promise<
      T
    > => a satisfies T as T;
    let late!: number;
    namespace Space { export const seven: number = 7 }
    export default [new Square().area(), new Square().id, Level.Higher, Level[5], Level.Name, await pick<number>({ a: <number>data.n }), typeof __dirname, Space.seven];`,
});
const printed = (text: string) => `The script exited with status 0.\nstdout:\n${text}`;

test.each([
  [{ source: 'console.log(require("./src/a.cjs").value)' }, "1"],
  [{ source: 'import a from "./src/a.cjs"; console.log(await a.value)' }, "1"],
  [{ source: 'console.log(require("./a.cjs").value)', cwd: "src" }, "1"],
  [{ source: 'console.log(require("../src/a.cjs").value)', path: "test/x.cjs" }, "1"],
  [{ source: "ls src/a.*", language: "sh" }, "src/a.cjs"],
  [
    { source: 'import all from "./src/everything.js"; console.log((all as unknown[]).join())', language: "ts" },
    "4,s,6,High,n,5,string,7",
  ],
])("runs %j", async (script, expected) => {
  expect(await tryScript(workspace, script)).toBe(printed(expected));
});

testWith(program("Python", ["python3", "-V"], "apt install python3"))("tells Python by its source", async () => {
  expect(await tryScript(workspace, { source: "import shop\nprint(shop.value)" })).toBe(printed("2"));
});

test("reports a failure, shortens output and leaves no change", async () => {
  const text = await tryScript(workspace, { source: "rm -r src; seq 100000; echo bad >&2; exit 2", language: "bash" });
  expect(text).toMatch(/^The script exited with status 2\.\nstdout:\n1\n.*characters cut.*100000\nstderr:\nbad$/s);
  expect(text.length).toBeLessThan(6200);
  expect(String(await workspace.read("src/shop.py"))).toBe("value = 2");
});

test("refuses an unknown language and a path outside the repository", async () => {
  await expect(tryScript(workspace, { source: "", language: "cobol" })).rejects.toThrow(
    'Scripts in "cobol" cannot be run.',
  );
  await expect(tryScript(workspace, { source: "", path: "../a.js" })).rejects.toThrow("not inside the repository");
});

test("a script named as CommonJS is run as that, and its paths are relative", async () => {
  const source = 'console.log(typeof module, "file://" + __filename)';
  expect(await tryScript(workspace, { source, language: "cjs" })).toBe(printed("object redhanded_try.cjs"));
});

testWith(program("a JDK", ["javac", "-version"], "apt install default-jdk"))("finds Java's main class", async () => {
  const source = `package a.b; // this class helps
    class Helper { static int n = '{'; }
    public class Try { static class Inner {} public static void main(String[] args) { System.out.println(Helper.n); } }`;
  expect(await tryScript(workspace, { source, language: "java" })).toBe(printed("123"));
});
