import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remove } from "../../src/sandbox/files.js";

test("a copy that a command nested past the longest path is removed, and what it links to is untouched", () => {
  const [copy, outside] = ["copy-", "outside-"].map((name) => mkdtempSync(join(process.env.TEST_SCRATCH, name)));
  chmodSync(outside, 0o500);
  symlinkSync(outside, join(copy, "z-link"));
  const nest = `for (let n = 0; n < 30; n++) { fs.mkdirSync("d".repeat(200)); process.chdir("d".repeat(200)); }`;
  execFileSync(process.execPath, ["-e", nest], { cwd: copy });
  remove(copy);
  expect([existsSync(copy), statSync(outside).mode & 0o777]).toEqual([false, 0o500]);
});
