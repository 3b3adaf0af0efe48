import { expect, test } from "./fixtures.js";

test("shows five stars and counts a view", async ({ host: { widget, view } }) => {
  await expect(widget.locator(".star")).toHaveCount(5);
  expect(view.status()).toBe(204);
});
