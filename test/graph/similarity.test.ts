import { expect, test } from "vitest";
import { graphOf } from "./support.js";

const total = (name: string, sum: string, comparison: string) => `function ${name}(order, rates) {
  let ${sum} = 0;
  for (const item of order.items) {
    if (item.quantity ${comparison} 10) ${sum} += item.price * item.quantity * (1 - rates.bulk);
    else ${sum} += item.price * item.quantity;
  }
  if (order.coupon && order.coupon.expires > Date.now()) ${sum} -= order.coupon.amount;
  return Math.round(${sum} * (1 + rates.tax) * 100) / 100;
}`;

test("a copy that drifted is a near-duplicate; a renamed copy and a test are not", async () => {
  const graph = await graphOf({
    "a.js": total("cartTotal", "sum", ">="),
    "b.js": total("invoiceTotal", "due", ">"),
    "c.js": `// The same as a.js.\n${total("copy", "amount", ">=")}`,
    "a.test.js": total("expected", "sum", "<"),
  });
  expect(graph.nearDuplicates().map(({ a, b }) => [a.id, b.id])).toEqual([["a.js#cartTotal", "b.js#invoiceTotal"]]);
});

test("names written in one file and read in another, across languages", async () => {
  const graph = await graphOf({
    "write.js": `bus.emit("paid", order); bus.emit("unheard");
db.query("INSERT INTO orders (id) VALUES (?)");
process.env.REGION = "eu";
localStorage.setItem("token", token);
order.paidAt = now; order.name = "x"; // bus.emit("commented")`,
    "read.py": `import os
bus.on("paid", f); bus.on("commented", f)
db.execute("SELECT id FROM orders")
os.environ.get("REGION")`,
    "read.js": `const token = localStorage.getItem("token");\nshow(order.paidAt, order.name);`,
  });
  const at = (sites: { file: string; line: number }[]) => sites.map(({ file, line }) => `${file}:${line}`).join();
  expect(graph.sharedNames().map(({ kind, name, writers, readers }) => [kind, name, at(writers), at(readers)])).toEqual(
    [
      ["event", "paid", "write.js:1", "read.py:2"],
      ["table", "orders", "write.js:2", "read.py:3"],
      ["environment", "REGION", "write.js:3", "read.py:4"],
      ["key", "token", "write.js:4", "read.js:1"],
      ["field", "paidAt", "write.js:5", "read.js:2"],
    ],
  );
});
