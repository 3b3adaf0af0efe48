import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Browsers that test tools have downloaded, which are in the home folder that the sandbox hides, and system ones. */
export function browsers(): { env: Record<string, string>; readable: string[] } {
  const caches =
    process.platform === "darwin"
      ? join(homedir(), "Library/Caches")
      : process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const defaults = {
    PLAYWRIGHT_BROWSERS_PATH: join(caches, "ms-playwright"),
    CYPRESS_CACHE_FOLDER: join(caches, "Cypress"),
    PUPPETEER_CACHE_DIR: join(homedir(), ".cache/puppeteer"),
  };
  const stores = Object.entries(defaults)
    .map(([name, folder]) => [name, process.env[name] || folder] as const)
    .filter(([, folder]) => existsSync(folder));
  const env = Object.fromEntries(stores);
  // To Playwright, 0 means inside node_modules.
  if (process.env.PLAYWRIGHT_BROWSERS_PATH === "0") env.PLAYWRIGHT_BROWSERS_PATH = "0";
  // Debian's launcher does not start without its settings.
  const system = ["/etc/chromium.d", "/opt/google/chrome", "/opt/microsoft/msedge"].filter(existsSync);
  return { env, readable: [...stores.map(([, folder]) => folder), ...system] };
}
