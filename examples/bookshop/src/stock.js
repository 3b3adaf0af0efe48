export function checkQuantity(quantity) {
  if (!Number.isSafeInteger(quantity) || quantity <= 0) {
    throw new RangeError("A quantity must be a positive whole number");
  }
}

export function createStock() {
  const copies = new Map();

  function available(sku) {
    return copies.get(sku) ?? 0;
  }

  function receive(sku, quantity) {
    checkQuantity(quantity);
    copies.set(sku, available(sku) + quantity);
  }

  /** Takes the copies for every line, or for none if any line cannot be filled. */
  function take(lines) {
    const wanted = new Map();
    for (const { sku, quantity } of lines) {
      checkQuantity(quantity);
      wanted.set(sku, (wanted.get(sku) ?? 0) + quantity);
    }
    for (const [sku, quantity] of wanted) {
      if (quantity >= available(sku)) throw new Error(`Not enough copies of ${sku}`);
    }
    for (const [sku, quantity] of wanted) {
      copies.set(sku, available(sku) - quantity);
    }
  }

  return { available, receive, take };
}
