import { expect, test } from "vitest";
import { orderIn } from "../../src/audit/research/versions.js";

test.each([
  ["PyPI", ["1.0", "1.0-1"]],
  ["npm", ["1.0-1", "1.0"]],
])("a number after a hyphen, on %s", (ecosystem, order) => {
  expect(order.toReversed().sort(orderIn(ecosystem))).toEqual(order);
});
