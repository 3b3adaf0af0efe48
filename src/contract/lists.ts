/** Groups keep the order in which their first member came. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function sum<Item>(items: Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

/** Cuts a list into runs that weigh at most `capacity`. An item that is heavier still gets a run of its own. */
export function chunk<Item>(items: Item[], capacity: number, weightOf: (item: Item) => number): Item[][] {
  const chunks: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const weight = weightOf(item);
    if (chunks.length === 0 || weight > room) {
      chunks.push([]);
      room = capacity;
    }
    chunks.at(-1)?.push(item);
    room -= weight;
  }
  return chunks;
}

/** A sorted copy, lowest first: by each item's first weight, then its second, and so on. Ties keep their order. */
export function sortByWeights<Item>(items: Item[], weightsOf: (item: Item) => number[]): Item[] {
  return items
    .map((item) => ({ item, weights: weightsOf(item) }))
    .sort((a, b) => a.weights.map((weight, index) => weight - (b.weights[index] ?? 0)).find(Boolean) ?? 0)
    .map(({ item }) => item);
}
