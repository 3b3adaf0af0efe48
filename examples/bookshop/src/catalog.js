const FORMATS = ["paperback", "hardback", "audio-cd"];

function validate(product) {
  for (const field of ["sku", "title", "author"]) {
    if (typeof product[field] !== "string" || product[field].trim() === "") {
      throw new TypeError(`A product needs its ${field}`);
    }
  }
  for (const field of ["price", "grams"]) {
    if (!Number.isSafeInteger(product[field]) || product[field] <= 0) {
      throw new RangeError(`The ${field} of ${product.sku} must be a positive whole number`);
    }
  }
  if (!FORMATS.includes(product.format)) {
    throw new RangeError(`Unknown format: ${product.format}`);
  }
}

export function createCatalog(products) {
  const bySku = new Map();
  for (const product of products) {
    validate(product);
    if (bySku.has(product.sku)) throw new Error(`Duplicate SKU: ${product.sku}`);
    bySku.set(product.sku, Object.freeze({ ...product }));
  }

  return {
    get(sku) {
      const product = bySku.get(sku);
      if (!product) throw new Error(`Unknown SKU: ${sku}`);
      return product;
    },

    search(text) {
      const wanted = text.toLowerCase();
      return [...bySku.values()].filter(
        (product) =>
          product.title.toLowerCase().includes(wanted) ||
          product.subtitle.toLowerCase().includes(wanted) ||
          product.author.toLowerCase().includes(wanted),
      );
    },
  };
}
