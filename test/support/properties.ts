import fc from "fast-check";

const fuzzSeconds = Number(process.env.FUZZ_SECONDS ?? 0);

/** Checks a property on the same inputs every time. With FUZZ_SECONDS set, it tries new ones for that long. */
export function holds(property, runs = 200) {
  return fc.assert(
    property,
    fuzzSeconds > 0
      ? { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: fuzzSeconds * 1000 }
      : { numRuns: runs, seed: 1 },
  );
}

/** One of `samples`, damaged in a few places: cut short, a span dropped or doubled, or odd text put in. */
export function damaged(...samples) {
  const odd = fc.oneof(
    fc.string({ unit: "binary", maxLength: 8 }),
    fc.constantFrom(..."\0\n\r\t\\\"'`{}[]()<>,:#*-", "\r\n", "\ufeff", "null", "-1", "1e999", "__proto__"),
  );
  const harm = fc.record({
    kind: fc.constantFrom("cut", "drop", "double", "insert"),
    at: fc.noBias(fc.nat()),
    length: fc.integer({ min: 1, max: 40 }),
    text: odd,
  });
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(harm, { maxLength: 4 }))
    .map(([sample, harms]) => harms.reduce(applyHarm, sample));
}

function applyHarm(sample, { kind, at, length, text }) {
  const start = at % (sample.length + 1);
  const [head, tail] = [sample.slice(0, start), sample.slice(start)];
  if (kind === "cut") return head;
  if (kind === "drop") return head + tail.slice(length);
  return head + (kind === "double" ? tail.slice(0, length) : text) + tail;
}
