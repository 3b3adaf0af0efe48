import { expect, test } from "./fixtures.js";

test("opens the note, and closes it on a click elsewhere", async ({ host: { widget } }) => {
  await widget.getByRole("button", { name: "Who sees this?" }).click();
  expect(await widget.getByRole("note").isVisible(), "the note is open").toBe(true);
  await widget.getByRole("heading").click();
  await expect(widget.getByRole("note")).toBeHidden();
});
