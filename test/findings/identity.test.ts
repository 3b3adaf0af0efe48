import { expect, test } from "vitest";
import { anchorQuote } from "../../src/findings/anchor.js";
import { asDismissed, underDismissal } from "../../src/findings/dismissals.js";
import { assignIds } from "../../src/findings/identity.js";
import { mergeClaims } from "../../src/findings/merge.js";
import { hunted } from "../support/cli.js";

const claim = (quote: string, title: string, more = {}) => ({
  ...hunted("a.js", 1, quote, { title }),
  tags: [],
  ...more,
});

test("a quote with an ellipsis starts at the nearest repeat of its first line", () => {
  expect(anchorQuote("open();\na();\nopen();\nb();\nclose();\n", "open();\n...\nclose();", 3).startLine).toBe(3);
});

test("only a claim that is like a dismissed finding takes its id", () => {
  const old = { ...claim("age > 18", "Eighteen is not adult"), id: "old" };
  const idOf = (next) => assignIds([next], [old], () => "return age > 18 && nmae;", new Set(["old"]))[0].id;
  expect(idOf(claim("return age > 18", "An adult of exactly eighteen is refused"))).toBe("old");
  expect(idOf(claim("nmae", "Reads the wrong variable"))).not.toBe("old");
});

test("hundreds of findings with one quote keep their ids when all of them move", () => {
  const at = (offset: number) =>
    Array.from({ length: 300 }, (_, n) =>
      claim("f();", "Wrong", { startLine: offset + n + 1, endLine: offset + n + 1 }),
    );
  const before = assignIds(at(0), [], () => "f();\n".repeat(300));
  const after = assignIds(at(1000), before, () => "\n".repeat(1000) + "f();\n".repeat(300));
  expect(new Set(before.map(({ id }) => id)).size).toBe(300);
  expect(after.map(({ id }) => id)).toEqual(before.map(({ id }) => id));
});

test("merged claims are about design only if both were", () => {
  const [design, bug] = [claim("f();", "Wrong", { tags: ["design"] }), claim("f();", "Wrong")];
  expect([bug, design].map((twin) => mergeClaims([[design], [twin]])[0].tags)).toEqual([[], ["design"]]);
});

test.each([
  [{ status: "confirmed" }, "confirmed"],
  [{ status: "proven", proof: {} }, "proven"],
  [{ status: "possible" }, "possible"],
])("deleting a dismissal reopens %j", (finding, status) => {
  const dismissal = { why: "Meant.", date: "2026-01-01" };
  expect(underDismissal(underDismissal(asDismissed(finding, dismissal), dismissal), undefined).status).toBe(status);
});

test("what the judges dismissed stays dismissed", () => {
  const finding = { status: "dismissed", reason: "Ruled intentional: it says so." };
  expect(underDismissal(finding, undefined)).toEqual(finding);
});
