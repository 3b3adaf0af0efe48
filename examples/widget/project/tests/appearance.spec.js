import { expect, test } from "./fixtures.js";

test("looks as approved", async ({ host: { widget } }) => {
  await expect(widget).toHaveScreenshot("appearance.png");
});
