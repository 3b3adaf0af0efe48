import { expect, test } from "./fixtures.js";

test("sends a rating", async ({ host: { widget } }) => {
  await widget.getByRole("button", { name: "4 of 5" }).click();
  await widget.getByRole("status").waitFor();
  expect(await widget.getByRole("status").textContent()).toBe("Thank you!");
});
