import { priceLine, totalsOf } from "./pricing.js";
import { checkQuantity } from "./stock.js";

export function createOrders(catalog, stock) {
  const orders = new Map();
  let nextId = 1;

  function get(id) {
    const order = orders.get(id);
    if (!order) throw new Error(`Unknown order: ${id}`);
    return order;
  }

  function save(order) {
    orders.set(order.id, Object.freeze(order));
    return order;
  }

  function place(items) {
    if (items.length === 0) throw new Error("An order needs at least one item");
    const lines = items.map(({ sku, quantity }) => {
      checkQuantity(quantity);
      return priceLine(catalog.get(sku), quantity);
    });
    stock.take(lines);
    return save({ id: nextId++, status: "placed", lines: Object.freeze(lines), ...totalsOf(lines) });
  }

  function finish(id, status) {
    const order = get(id);
    if (order.status !== "placed") throw new Error(`Order ${id} is already ${order.status}`);
    return save({ ...order, status });
  }

  function ship(id) {
    return finish(id, "shipped");
  }

  function cancel(id) {
    const order = finish(id, "cancelled");
    for (const { sku, quantity } of order.lines) stock.receive(sku, quantity);
    return order;
  }

  return { get, place, ship, cancel, all: () => [...orders.values()] };
}
