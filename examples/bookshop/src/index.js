import { createCatalog } from "./catalog.js";
import { createOrders } from "./orders.js";
import { createStock } from "./stock.js";

export { formatReceipt } from "./receipt.js";
export { salesSummary } from "./sales.js";

export function createShop(products) {
  const catalog = createCatalog(products);
  const stock = createStock();
  return { catalog, stock, orders: createOrders(catalog, stock) };
}
