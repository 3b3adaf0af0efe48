import { dirname } from "node:path";
import { UsageError } from "../contract/errors.js";
import { unique } from "../contract/lists.js";
import { agentsSection } from "./agents-section.js";
import { locate, missingFolders, read, remove, removeIfEmpty, write } from "./disk.js";
import type { Item, State } from "./item.js";
import { canonicalFolder, detectedTools, projectSite, type Site, type Tool, tools, userSite } from "./places.js";
import { fingerprintOf, loadReceipt, type Receipt, saveReceipt } from "./receipt.js";
import { recordedIn, skillFiles } from "./skill-files.js";

export interface InstallOptions {
  cwd?: string;
  /** The user's own folders, not the project's. */
  global?: boolean;
  /** By default those installed before; else all of them in a project, and the detected ones for the user. */
  tools?: Tool[];
  /** Also replace what the user edited or wrote, after saving a copy beside it. */
  force?: boolean;
}

export interface InstallResult {
  schemaVersion: 1;
  /** What the paths are relative to. Absent for the user's own folders. */
  root?: string;
  folders: string[];
  files: FileResult[];
}

export interface FileResult {
  path: string;
  /** As it was found. */
  state: State;
  action: "none" | "written" | "removed" | "kept";
  backup?: string;
}

/** Writes or updates the skills. Every path is read and checked before the first is written. */
export async function install(options: InstallOptions = {}): Promise<InstallResult> {
  const { site, receipt } = await open(options);
  const folders = foldersToInstall(site, receipt, options.tools);
  const items = itemsIn(site, receipt, folders);
  try {
    return resultOf(
      site,
      folders,
      items.map((item) => update(site, item, options.force)),
    );
  } finally {
    settle(site, receipt);
  }
}

/** What `install` would find. Writes nothing. */
export async function checkInstall(options: InstallOptions = {}): Promise<InstallResult> {
  const { site, receipt } = await open(options);
  const folders = foldersToInstall(site, receipt, options.tools);
  const files = itemsIn(site, receipt, folders).map(({ path, state }): FileResult => ({ path, state, action: "none" }));
  return resultOf(site, folders, files);
}

/** Removes what `install` wrote and nobody has edited since. */
export async function uninstall(options: Omit<InstallOptions, "force"> = {}): Promise<InstallResult> {
  const { site, receipt } = await open(options);
  const folders = (options.tools ?? tools).flatMap((tool) => site.folders[tool]);
  const installed = folders.filter((folder) => recordedIn(receipt, folder).length > 0 || holdsSection(receipt, folder));
  const items = itemsIn(site, receipt, installed).filter((item) => item.take);
  // Where one tool's folder links to another's, a file stays for the tool that stays.
  const staying = tools.flatMap((tool) => site.folders[tool]).filter((folder) => !folders.includes(folder));
  const shared = new Set(
    staying.flatMap((folder) => recordedIn(receipt, folder).map((name) => locate(site, `${folder}/${name}`))),
  );
  const forget = ({ path, state }: Item): FileResult => {
    delete receipt.files[path];
    return { path, state, action: "none" };
  };
  try {
    return resultOf(
      site,
      installed,
      items.map((item) => (shared.has(locate(site, item.path)) ? forget(item) : withdraw(item))),
    );
  } finally {
    if (items.length > 0) settle(site, receipt);
  }
}

/** The tools for which `install` has written files here. */
export function installedTools(site: Site, receipt = loadReceipt(site)): Tool[] {
  return tools.filter((tool) => site.folders[tool].some((folder) => recordedIn(receipt, folder).length > 0));
}

async function open({ global, cwd }: InstallOptions): Promise<{ site: Site; receipt: Receipt }> {
  const site = global ? userSite() : await projectSite(cwd);
  return { site, receipt: loadReceipt(site) };
}

function foldersToInstall(site: Site, receipt: Receipt, named: Tool[] | undefined): string[] {
  const earlier = installedTools(site, receipt);
  const chosen = named ?? (earlier.length > 0 ? earlier : site.root ? tools : detectedTools());
  if (chosen.length === 0) {
    throw new UsageError(
      "Found none of Claude Code, Codex and OpenCode.",
      "Choose with --claude, --codex, --opencode or --all.",
    );
  }
  return unique([...(site.root ? [canonicalFolder] : []), ...chosen.flatMap((tool) => site.folders[tool])]);
}

function itemsIn(site: Site, receipt: Receipt, folders: string[]): Item[] {
  const files = folders.flatMap((folder) => skillFiles(site, receipt, folder));
  return folders.includes(canonicalFolder) ? [...files, agentsSection(site, receipt)] : files;
}

function holdsSection(receipt: Receipt, folder: string): boolean {
  return folder === canonicalFolder && receipt.section !== undefined;
}

function update(site: Site, item: Item, force = false): FileResult {
  const { path, state } = item;
  if (state === "current") {
    item.adopt?.();
    return { path, state, action: "none" };
  }
  const isTheirs = state === "edited" || state === "foreign";
  if (isTheirs && !force) return { path, state, action: "kept" };
  const backup = isTheirs ? backUp(site, path) : undefined;
  (item.put ?? item.take)?.();
  return { path, state, action: item.put ? "written" : "removed", backup };
}

function backUp(site: Site, path: string): string | undefined {
  const content = read(site, path);
  if (content === undefined) return undefined;
  const backup = `${path}.${fingerprintOf(content).slice(0, 8)}.bak`;
  write(site, backup, content);
  return backup;
}

function withdraw({ path, state, take }: Item): FileResult {
  if (state === "edited") return { path, state, action: "kept" };
  take?.();
  return { path, state, action: state === "missing" ? "none" : "removed" };
}

/** Saves the receipt, or removes it if it lists nothing, and removes the folders that we made and left empty. */
function settle(site: Site, receipt: Receipt): void {
  if (Object.keys(receipt.files).length > 0 || receipt.section) {
    receipt.made = unique([...receipt.made, ...missingFolders(site, site.receipt)]).sort();
    saveReceipt(site, receipt);
  } else remove(site, site.receipt);

  const ours = [...Object.values(site.folders).flat(), dirname(site.receipt)];
  const isOnOurPaths = (made: string): boolean =>
    ours.some((folder) => `${folder}/`.startsWith(`${made}/`) || made.startsWith(`${folder}/`));
  const deepestFirst = receipt.made.filter((made) => isOnOurPaths(made) && !made.includes("/..")).sort();
  for (const made of deepestFirst.reverse()) removeIfEmpty(site, made);
}

function resultOf({ root }: Site, folders: string[], files: FileResult[]): InstallResult {
  return { schemaVersion: 1, root, folders, files };
}
