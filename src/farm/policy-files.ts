import { posix } from "node:path";
import { z } from "zod";
import { type GitHub, GitHubError } from "../github/client.js";
import { git, records } from "../repo/git.js";
import { kindOf, type PolicyFile } from "./policy.js";
import { unlessAbsent } from "./upstream.js";

const longestFile = 200_000;
const mostFiles = 200;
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
export function fetchPolicyFiles(github: GitHub, repository: string): Promise<PolicyFile[]> {
  return fetchListed(github, repository, usualFiles);
}

/** Those of the owner's `.github` repository, which GitHub uses for a project that lacks its own. */
export async function fetchOwnerDefaults(github: GitHub, owner: string): Promise<PolicyFile[]> {
  const repository = `${owner}/.github`;
  const files = await fetchListed(github, repository, []);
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
  const names = records(await git(root, ["ls-tree", "-r", "-z", commit]))
    .filter((record) => record.startsWith("100"))
    .map((record) => record.slice(record.indexOf("\t") + 1))
    .filter(isPolicy);
  // The first template counts, so GitHub's order is kept, with nested files last.
  const placeOf = (file: string) => [...folders, folderOf(file)].indexOf(folderOf(file));
  return readEach(
    names.sort((a, b) => placeOf(a) - placeOf(b)),
    (file) => git(root, ["cat-file", "blob", `${commit}:${file}`]),
  );
}

/** `read` gives undefined for a file that is absent, and null for one that may not be read. What is past a bound counts as that. */
async function readEach(names: string[], read: (file: string) => Promise<string | null | undefined>) {
  const files: PolicyFile[] = [];
  for (const [index, file] of names.entries()) {
    const text = index < mostFiles ? await read(file) : null;
    if (typeof text === "string") files.push({ file, text: text.slice(0, longestFile) });
    if (text === null || (text && text.length > longestFile)) files.push({ file, text: undefined });
  }
  return files;
}

/** `unlisted` is tried on a server that lists no folders. One that may not be listed may hold rules, unread. */
async function fetchListed(github: GitHub, repository: string, unlisted: string[]): Promise<PolicyFile[]> {
  const forbidden: string[] = [];
  const list = async (folder: string) => {
    const data = await contentAt(github, repository, folder).catch(unlessForbidden);
    if (data === null) forbidden.push(posix.join(folder, "CONTRIBUTING.md"));
    return listingSchema.safeParse(data).data;
  };
  const root = await list("");
  const files: string[] = root ? [] : [...unlisted];
  for (const folder of folders.filter((folder) => !folder || root?.some(({ name }) => name === folder))) {
    const entries = (folder ? await list(folder) : root) ?? [];
    files.push(...entries.flatMap(({ name, type }) => (type === "dir" ? [] : posix.join(folder, name))));
  }
  const read = await fetchFiles(github, repository, files.filter(kindOf));
  return [...read, ...forbidden.map((file) => ({ file, text: undefined }))];
}

function fetchFiles(github: GitHub, repository: string, names: string[]): Promise<PolicyFile[]> {
  return readEach(names, async (file) => {
    const data = await contentAt(github, repository, file).catch(unlessForbidden);
    if (data === undefined || typeof data === "string") return data;
    const encoded = contentSchema.safeParse(data).data?.content;
    return encoded === undefined ? null : Buffer.from(encoded, "base64").toString();
  });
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
