/** Appends to the list that `map` holds under `key`. */
export function addTo<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

/** The value that `map` holds under `key`, computed on first use. */
export function cached<Key, Value>(map: Map<Key, Value>, key: Key, compute: () => Value): Value {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known as Value;
  const value = compute();
  map.set(key, value);
  return value;
}

export function once<Value>(compute: () => Value): () => Value {
  let result: { value: Value } | undefined;
  return () => {
    result ??= { value: compute() };
    return result.value;
  };
}

/** Orders by code unit, which is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** FNV-1a: quick, and for uses that survive a collision. */
export function quickHash(text: string, seed = 0x811c9dc5): number {
  let hash = seed | 0;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

/** Like `cached`, for values too large to keep them all: past `most`, the oldest is dropped. */
export function cachedBriefly<Key, Value>(map: Map<Key, Value>, key: Key, compute: () => Value, most = 200): Value {
  if (map.size >= most && !map.has(key)) map.delete(map.keys().next().value as Key);
  return cached(map, key, compute);
}
