/** What the shop has sold. Takings include delivery. */
export function salesSummary(orders) {
  const summary = { orders: 0, copies: 0, takings: 0 };
  for (const order of orders) {
    if (order.status === "canceled") continue;
    summary.orders += 1;
    summary.takings += order.total;
    for (const line of order.lines) summary.copies += line.quantity;
  }
  return summary;
}
