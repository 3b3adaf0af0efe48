import { expect, test } from "vitest";
import { fingerprintsOf } from "../../src/graph/near-duplicates.js";
import { nameUsesOf } from "../../src/graph/shared-names.js";
import { tokenize } from "../../src/graph/tokens.js";

test.each([
  ["a.js", 'q(`SELECT a FROM "public"."orders"`)', ["table public.orders 0"]],
  ["a.js", "x; order.paidCount += 1", ["field paidCount 0", "field paidCount 1"]],
  ["a.js", 'x; map.get("token"); cache.get("token")', ["key token 0"]],
  ["a.js", "case 1: order.paidAt = 2", ["field paidAt 1"]],
  ["a.js", "split(/a\\/*/); order.paidAt /* b */", ["field paidAt 0"]],
  ["a.php", "# $order->sentAt\n$order->paidAt = $this->dueAt;", ["field paidAt 1"]],
  ["a.java", "each(order -> paidAt)", []],
  ["a.py", 'q = {"a": """SELECT a FROM orders"""}', ["table orders 0"]],
  ["a.go", "a := `\\`; order.PaidAt = 1; b := `c`", ["field PaidAt 1"]],
])("the names in %s: %s", (file, text, names) => {
  expect(nameUsesOf(tokenize(file, text)).map((use) => use.slice(0, 3).join(" "))).toEqual(names);
});

test("a PHP copy may rename its variables, and not its members", () => {
  const symbol = { name: "f", kind: "function", startLine: 1, endLine: 9, signature: "", exported: true } as const;
  const exact = (line: string) => fingerprintsOf(tokenize("a.php", `${line}\n`.repeat(9)), [symbol])[0][1];
  expect(exact("$sum += $box->width;")).toBe(exact("$total += $item->width;"));
  expect(exact("$sum += $box->width;")).not.toBe(exact("$sum += $box->height;"));
});

test("a leading increment writes only the last field", () => {
  expect(nameUsesOf(tokenize("a.js", "x; --job.retryCount; ++job.ownerRecord.n"))).toEqual([
    ["field", "retryCount", 0, 1],
    ["field", "retryCount", 1, 1],
    ["field", "ownerRecord", 0, 1],
  ]);
});
