import { test as base, expect } from "@playwright/test";

export const test = base.extend({
  /** The widget in the host's page, and the server's response to its report of a view. */
  host: async ({ page }, use, { project }) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    const viewed = page.waitForResponse(/\/api\/views/);
    viewed.catch(() => {});
    await page.goto("./");
    expect(errors).toEqual([]);
    const root = project.name === "iframe" ? page.frameLocator("iframe") : page;
    await use({ widget: root.getByRole("region", { name: "Rating" }), view: await viewed });
  },
});

export { expect };
