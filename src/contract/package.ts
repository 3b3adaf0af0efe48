import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A file that ships with redhanded, by its path from the package root: `dist/cli/main.js`, `catalogs/…`. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const version: string = JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
