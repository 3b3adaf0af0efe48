const VAT_PERCENT = { paperback: 0, hardback: 0, "audio-cd": 20 };

const FREE_DELIVERY_FROM = 3500;
const FIRST_KILOGRAM = 295;
const FURTHER_KILOGRAM = 100;

/** The part of a VAT-inclusive amount that is VAT. */
export function vatIncluded(amount, format) {
  const percent = VAT_PERCENT[format];
  return Math.round((amount * percent) / 100);
}

export function deliveryCharge(goods, grams) {
  if (goods >= FREE_DELIVERY_FROM) return 0;
  const kilograms = Math.max(1, Math.ceil(grams / 1000));
  return FIRST_KILOGRAM + (kilograms - 1) * FURTHER_KILOGRAM;
}

export function priceLine(product, quantity) {
  const amount = product.price * quantity;
  return Object.freeze({
    sku: product.sku,
    title: product.title,
    quantity,
    amount,
    vat: vatIncluded(amount, product.format),
    grams: product.grams * quantity,
  });
}

export function totalsOf(lines) {
  const sum = (field) => lines.reduce((total, line) => total + line[field], 0);
  const goods = sum("amount");
  const delivery = deliveryCharge(goods, sum("grams"));
  return { goods, vat: sum("vat"), delivery, total: goods + delivery };
}
