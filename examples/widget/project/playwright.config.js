import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const port = Number(process.env.PORT ?? 4173);
// Without a Chromium on PATH, Playwright uses the one that it downloaded.
const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

export default defineConfig({
  testDir: "tests",
  snapshotPathTemplate: "goldens/{projectName}/{arg}{ext}",
  reporter: [["line"], ["json", { outputFile: "test-results/report.json" }]],
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 60_000, toHaveScreenshot: { threshold: 0.05 } },
  use: { viewport: { width: 480, height: 360 }, launchOptions: { executablePath } },
  projects: ["plain", "element", "iframe", "spa", "ssr"].map((name) => ({
    name,
    use: { baseURL: `http://127.0.0.1:${port}/hosts/${name}/` },
  })),
  webServer: { command: "node server.js", port, env: { PORT: String(port) } },
});
