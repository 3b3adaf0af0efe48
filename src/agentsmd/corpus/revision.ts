import { type GitHub, GitHubError } from "../../github/client.js";
import type { Pull } from "./pull.js";

/** GitHub lists no more files of a comparison. */
const mostFiles = 300;

/** The lines that each file gained. Undefined for a file whose patch GitHub leaves out, as it does a large one. */
type Additions = Map<string, Set<string> | undefined>;

/**
 * The lines that a pull request dropped (`-`) and gained (`+`) between the commit that was first reviewed and its last.
 * Each is compared with the base, not with the other, so that a rebase does not pass for a change.
 */
export async function fetchRevision(
  github: GitHub,
  name: { owner: string; repo: string },
  { comments, baseCommit, headCommit }: Pull,
): Promise<string | undefined> {
  const first = comments.find(({ by, commit }) => by !== "author" && commit)?.commit;
  if (!first || !baseCommit || !headCommit || first === headCommit) return undefined;

  const addedBy = async (commit: string): Promise<Additions> => {
    const query = { ...name, basehead: `${baseCommit}...${commit}`, per_page: 1 };
    const { data } = await github.request("GET /repos/{owner}/{repo}/compare/{basehead}", query);
    const added = (patch: string): string[] =>
      patch.split("\n").flatMap((line) => /^\+\s*(\S.*)/.exec(line)?.[1] ?? []);
    return new Map(data.files?.map(({ filename, patch }) => [filename, patch ? new Set(added(patch)) : undefined]));
  };
  try {
    return describe(await addedBy(first), await addedBy(headCommit), new Set(comments.map(({ path }) => path)));
  } catch (error) {
    // GitHub no longer has a commit that was pushed over, or finds the comparison too large.
    if (error instanceof GitHubError && [404, 422, 500].includes(error.status ?? 0)) return undefined;
    throw error;
  }
}

/** Files that drew comments come first, since only the start is shown. */
function describe(before: Additions, after: Additions, discussed: Set<string | undefined>): string | undefined {
  const isKnown = (file: string, side: Additions): boolean =>
    side.has(file) ? side.get(file) !== undefined : side.size < mostFiles;
  const files = [...new Set([...before.keys(), ...after.keys()])].filter(
    (file) => isKnown(file, before) && isKnown(file, after),
  );
  const lines = files
    .toSorted((a, b) => Number(discussed.has(b)) - Number(discussed.has(a)))
    .flatMap((file) => {
      const only = (one: Additions, other: Additions, sign: string): string[] =>
        [...(one.get(file) ?? [])].filter((line) => !other.get(file)?.has(line)).map((line) => `${sign} ${line}`);
      const changed = [...only(before, after, "-").slice(0, 8), ...only(after, before, "+").slice(0, 8)];
      return changed.length > 0 ? [file, ...changed] : [];
    });
  return lines.join("\n").slice(0, 1200) || undefined;
}
