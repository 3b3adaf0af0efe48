import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { unique } from "../contract/lists.js";
import { packagePath } from "../contract/package.js";
import { safeRelativePath } from "../repo/paths.js";
import { isExecutable, missingFolders, read, remove, write } from "./disk.js";
import { type Item, stateOf } from "./item.js";
import type { Site } from "./places.js";
import { fingerprintOf, type Receipt } from "./receipt.js";

/** The files that belong in one skills folder, and those that an earlier version put there. */
export function skillFiles(site: Site, receipt: Receipt, folder: string): Item[] {
  const shipped = shippedFiles();
  const names = unique([...shipped.keys(), ...recordedIn(receipt, folder)]);
  const items = new Map(names.map((name) => [name, fileItem(site, receipt, `${folder}/${name}`, shipped.get(name))]));
  // Someone else's skill of the same name gets none of our files.
  return [...items].map(([name, item]) => {
    const isTaken = items.get(name.replace(/\/.*/, "/SKILL.md"))?.state === "foreign";
    return isTaken && item.state === "missing" ? { ...item, state: "foreign" } : item;
  });
}

/** Paths relative to `folder`. */
export function recordedIn(receipt: Receipt, folder: string): string[] {
  return Object.keys(receipt.files)
    .filter((path) => path.startsWith(`${folder}/`))
    .map((path) => path.slice(folder.length + 1))
    .filter((name) => safeRelativePath(name) === name);
}

function shippedFiles(): Map<string, string> {
  const source = packagePath("skills");
  const names = readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(source, name)).isFile())
    .sort();
  return new Map(names.map((name) => [name.split(sep).join("/"), readFileSync(join(source, name), "latin1")]));
}

function fileItem(site: Site, receipt: Receipt, path: string, wanted: string | undefined): Item {
  const found = read(site, path);
  const item: Item = { path, state: stateOf(found, wanted, receipt.files[path]) };
  if (path in receipt.files) {
    item.take = () => {
      remove(site, path);
      delete receipt.files[path];
    };
  }
  if (wanted === undefined) return item;

  const isScript = wanted.startsWith("#!");
  if (isScript && item.state === "current" && (found !== wanted || !isExecutable(site, path))) item.state = "outdated";
  const adopt = (): void => {
    receipt.files[path] = fingerprintOf(wanted);
  };
  const put = (): void => {
    receipt.made = unique([...receipt.made, ...missingFolders(site, path)]);
    write(site, path, wanted, isScript);
    adopt();
  };
  return { ...item, adopt, put };
}
