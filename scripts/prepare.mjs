// npm runs this before it packs the package, and when it installs it from a git URL.
import { existsSync } from "node:fs";

if (!existsSync(new URL("../node_modules/typescript", import.meta.url))) {
  // For a global install from git, npm does not install what the build needs.
  console.error(`redhanded cannot be built without its development dependencies.
In a checkout, run: npm ci --include=dev
From a git URL, run: tgz=$(npm pack --silent <git URL>) && npm install --global "./$tgz"`);
  process.exit(1);
}
await import("./build.mjs");
