import { posix } from "node:path";
import { z } from "zod";
import { type GitHub, GitHubError } from "../github/client.js";
import { git, records } from "../repo/git.js";
import { kindOf, type PolicyFile } from "./policy.js";
import { unlessAbsent } from "./upstream.js";

const longestFile = 200_000;
/** Where GitHub looks for such files, in its order. */
const folders = [".github", "", "docs"];
/** Tried one by one on a server that lists no folders. */
const usualFiles = [
  "CONTRIBUTING.md",
  ".github/CONTRIBUTING.md",
  "AI_POLICY.md",
  "SECURITY.md",
  ".github/SECURITY.md",
  ".github/PULL_REQUEST_TEMPLATE.md",
  ".github/pull_request_template.md",
];

const listingSchema = z.array(z.object({ name: z.string(), type: z.string().catch("file") }));
const contentSchema = z.object({ content: z.string(), encoding: z.literal("base64").optional() });

/** A repository's policy files, read without cloning it. */
export async function fetchPolicyFiles(github: GitHub, repository: string): Promise<PolicyFile[]> {
  return fetchFiles(github, repository, (await listPolicyFiles(github, repository)) ?? usualFiles);
}

/** Those of the owner's `.github` repository, which GitHub uses for a project that lacks its own. */
export async function fetchOwnerDefaults(github: GitHub, owner: string): Promise<PolicyFile[]> {
  const repository = `${owner}/.github`;
  const files = await fetchFiles(github, repository, (await listPolicyFiles(github, repository)) ?? []);
  return files.map(({ file, text }) => ({ file: `${repository}/${file}`, text }));
}

export function withDefaults(own: PolicyFile[], defaults: PolicyFile[]): PolicyFile[] {
  // A README does not stand in for a code of conduct.
  const roleOf = ({ file }: PolicyFile) =>
    kindOf(file) === "general" ? posix.parse(file).name.toLowerCase().replaceAll("-", "_") : kindOf(file);
  const roles = new Set(own.map(roleOf));
  return [...own, ...defaults.filter((file) => !roles.has(roleOf(file)))];
}

/** The policy files of a commit, in any folder up to two deep. They come from git's objects, so no link is followed. */
export async function readPolicyFiles(root: string, commit: string): Promise<PolicyFile[]> {
  const isPolicy = (file: string): boolean =>
    folders.includes(folderOf(file))
      ? kindOf(file) !== undefined
      : /^(\.github|docs?)\/([^/]+\/)?[^/]+$/.test(file) &&
        ["ai", "contributing", "template"].includes(kindOf(file) ?? "");
  const files: PolicyFile[] = [];
  for (const record of records(await git(root, ["ls-tree", "-r", "-z", commit]))) {
    const file = record.slice(record.indexOf("\t") + 1);
    if (!record.startsWith("100") || !isPolicy(file)) continue;
    files.push({ file, text: (await git(root, ["cat-file", "blob", `${commit}:${file}`])).slice(0, longestFile) });
  }
  // The first template counts, so GitHub's order is kept, with nested files last.
  const placeOf = ({ file }: PolicyFile) => [...folders, folderOf(file)].indexOf(folderOf(file));
  return files.sort((a, b) => placeOf(a) - placeOf(b));
}

async function listPolicyFiles(github: GitHub, repository: string): Promise<string[] | undefined> {
  const list = async (folder: string) =>
    listingSchema.safeParse(await contentAt(github, repository, folder).catch(unlessForbidden)).data;
  const root = await list("");
  if (!root) return undefined;
  const files: string[] = [];
  for (const folder of folders.filter((folder) => !folder || root.some(({ name }) => name === folder))) {
    const entries = folder ? ((await list(folder)) ?? []) : root;
    files.push(...entries.flatMap(({ name, type }) => (type === "dir" ? [] : posix.join(folder, name))));
  }
  return files.filter(kindOf);
}

async function fetchFiles(github: GitHub, repository: string, names: string[]): Promise<PolicyFile[]> {
  const files: PolicyFile[] = [];
  for (const file of names) {
    const data = await contentAt(github, repository, file).catch(unlessForbidden);
    if (data === undefined) continue;
    const encoded = contentSchema.safeParse(data).data?.content;
    const text = typeof data === "string" ? data : encoded && Buffer.from(encoded, "base64").toString();
    files.push({ file, text: text?.slice(0, longestFile) });
  }
  return files;
}

async function contentAt(github: GitHub, repository: string, path: string): Promise<unknown> {
  const address = ["contents", ...path.split("/").filter(Boolean)].map(encodeURIComponent).join("/");
  return (await unlessAbsent(github.request(`GET /repos/${repository}/${address}`)))?.data;
}

/** Null stands for what may be there and may not be read. */
function unlessForbidden(error: unknown): null {
  if (error instanceof GitHubError && error.status === 403 && !error.isRateLimit) return null;
  throw error;
}

function folderOf(file: string): string {
  return file.slice(0, Math.max(file.lastIndexOf("/"), 0));
}
