import assert from "node:assert/strict";
import { test } from "node:test";
import { createShop, formatReceipt, salesSummary } from "../src/index.js";

const products = [
  {
    sku: "frankenstein",
    title: "Frankenstein",
    subtitle: "The Modern Prometheus",
    author: "Mary Shelley",
    format: "paperback",
    price: 799,
    grams: 300,
  },
  {
    sku: "middlemarch",
    title: "Middlemarch",
    subtitle: "A Study of Provincial Life",
    author: "George Eliot",
    format: "hardback",
    price: 1750,
    grams: 950,
  },
];

function openShop() {
  const shop = createShop(products);
  for (const { sku } of products) shop.stock.receive(sku, 10);
  return shop;
}

test("search looks at the title, subtitle and author", () => {
  const { catalog } = openShop();
  const found = (text) => catalog.search(text).map((product) => product.sku);
  assert.deepEqual(found("FRANK"), ["frankenstein"]);
  assert.deepEqual(found("provincial"), ["middlemarch"]);
  assert.deepEqual(found("shelley"), ["frankenstein"]);
});

test("a product needs a price", () => {
  assert.throws(() => createShop([{ ...products[0], price: 0 }]), /positive whole number/);
});

test("an order that cannot be filled takes nothing", () => {
  const { orders, stock } = openShop();
  const items = [
    { sku: "frankenstein", quantity: 1 },
    { sku: "middlemarch", quantity: 11 },
  ];
  assert.throws(() => orders.place(items), /Not enough copies of middlemarch/);
  assert.equal(stock.available("frankenstein"), 10);
});

test("delivery goes by weight, and is free for a large order", () => {
  const { orders } = openShop();
  assert.equal(orders.place([{ sku: "frankenstein", quantity: 1 }]).delivery, 295);
  assert.equal(orders.place([{ sku: "frankenstein", quantity: 4 }]).delivery, 395);
  assert.equal(orders.place([{ sku: "middlemarch", quantity: 2 }]).delivery, 0);
});

test("cancelling returns the copies, once", () => {
  const { orders, stock } = openShop();
  const { id } = orders.place([{ sku: "middlemarch", quantity: 3 }]);
  assert.equal(stock.available("middlemarch"), 7);
  orders.cancel(id);
  assert.throws(() => orders.cancel(id), /already/);
  assert.equal(stock.available("middlemarch"), 10);
});

test("a receipt lists the lines and the total", () => {
  const receipt = formatReceipt(openShop().orders.place([{ sku: "frankenstein", quantity: 2 }]));
  assert.match(receipt, /^2 x Frankenstein +£15\.98$/m);
  assert.match(receipt, /^Total +£18\.93$/m);
});

test("the sales summary adds up placed and shipped orders", () => {
  const { orders } = openShop();
  orders.place([{ sku: "frankenstein", quantity: 1 }]);
  orders.ship(orders.place([{ sku: "middlemarch", quantity: 2 }]).id);
  assert.deepEqual(salesSummary(orders.all()), { orders: 2, copies: 3, takings: 4594 });
});
