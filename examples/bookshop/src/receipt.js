const WIDTH = 44;
const FREE_DELIVERY_FROM = 3000;

function pounds(pence) {
  return `£${(pence / 100).toFixed(2)}`;
}

function row(label, pence) {
  const amount = pounds(pence);
  return `${label.padEnd(WIDTH - amount.length - 1)} ${amount}`;
}

export function formatReceipt(order) {
  const rows = [
    `Order ${order.id}`,
    ...order.lines.map((line) => row(`${line.quantity} x ${line.title}`, line.amount)),
    "-".repeat(WIDTH),
    row("Goods", order.goods),
    row("Delivery", order.delivery),
    row("Total", order.total),
    row("VAT included in goods", order.vat),
  ];
  if (order.goods < FREE_DELIVERY_FROM) {
    rows.push("", `Another ${pounds(FREE_DELIVERY_FROM - order.goods)} would have made delivery free.`);
  }
  return rows.join("\n");
}
