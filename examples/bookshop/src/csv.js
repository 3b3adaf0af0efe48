const COLUMNS = ["order", "status", "sku", "title", "quantity", "amount", "vat"];

function cell(value) {
  const text = String(value);
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One row for each line of each order, with amounts in pence. */
export function ordersToCsv(orders) {
  const rows = [COLUMNS];
  for (const order of orders) {
    for (const line of order.lines) {
      rows.push([order.id, order.status, line.sku, line.title, line.quantity, line.amount, line.vat]);
    }
  }
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`.join("");
}
