import { z } from "zod";
import { UsageError } from "../contract/errors.js";
import { tiers } from "../contract/job.js";
import { defined, type RunHooks, runOptionsSchema, validate } from "../contract/options.js";
import { envModes } from "../environment/types.js";
import { apiUrl, publicApi } from "../github/client.js";

/** The most candidates that an unattended run takes, and the most that any run works on at once. */
export const mostUnattended = 3;

export const farmOptionsSchema = runOptionsSchema.extend({
  /** Words to search for, or one `owner/repo`. With none, all of GitHub. */
  words: z.array(z.string()).optional(),
  /** One issue: `owner/repo#123`, or its address. */
  issue: z.string().optional(),
  /** How many of the best candidates to work on. The default is 3. */
  top: z.int().positive().optional(),
  /** Take up what the history has seen, unless it has a pull request. */
  again: z.boolean().optional(),
  /** Where dependencies come from. The default is `sandbox`. */
  env: z.enum(envModes).optional(),
  /** The strongest model that the fixer may use. */
  maxTier: z.enum(tiers).optional(),
  /** Pass the soft gates. */
  auto: z.boolean().optional(),
  /** Pass every gate, as far as draft pull requests. */
  autoBypass: z.boolean().optional(),
});

export type FarmSettings = z.infer<typeof farmOptionsSchema>;
export type FarmOptions = FarmSettings & RunHooks;

export type Origin =
  | { kind: "search"; words: string }
  | { kind: "repository"; repository: string }
  | { kind: "issue"; repository: string; number: number };

/** The current folder plays no part, so it is not among the settings. */
export function settingsOf(options: FarmSettings): FarmSettings {
  const { cwd: _cwd, ...given } = validate(
    farmOptionsSchema,
    defined(options),
    "An option",
    "See `redhanded farm --help`.",
  );
  if (given.autoBypass && (given.top ?? 0) > mostUnattended) {
    throw new UsageError(
      `--auto-bypass takes at most the top ${mostUnattended} candidates.`,
      "Lower --top, or stay for the gates.",
    );
  }
  if (originOf(given).kind !== "search") checkHost(given.issue ?? given.words?.join(" ") ?? "");
  return { ...given, words: given.words ?? [], env: given.env ?? "sandbox" };
}

export function originOf({ words = [], issue }: FarmSettings): Origin {
  const text = words.join(" ").trim();
  if (issue !== undefined && text)
    throw new UsageError("--issue names the one bug to work on, so it takes no other source.", "Leave one out.");

  const named = withoutSite((issue ?? text).trim()).replace(/(\.git)?\/?$/, "");
  const [, repository = "", number] = /^([^\s#]+?)(?:(?:#|\/issues\/)([1-9]\d{0,9})(?:#[\w-]*)?)?$/.exec(named) ?? [];
  if (isRepositoryName(repository) && number) return { kind: "issue", repository, number: Number(number) };
  if (issue !== undefined) throw new UsageError(`--issue cannot read "${issue}".`, "Write it as owner/repo#123.");
  return isRepositoryName(repository) ? { kind: "repository", repository } : { kind: "search", words: text };
}

/** Of an address, only the path, and a fragment that is an issue's number. */
function withoutSite(source: string): string {
  const address = addressIn(source);
  if (!address) return source;
  return address.pathname.slice(1).replace(/\/$/, "") + (/^#\d+$/.test(address.hash) ? address.hash : "");
}

/** Another API may stand behind any name, but GitHub's own serves only github.com. */
function checkHost(source: string): void {
  const host = addressIn(source.trim())?.host;
  if (host && apiUrl() === publicApi && !/^(www\.)?github\.com$/.test(host))
    throw new UsageError(
      `${host} is not github.com.`,
      "For GitHub Enterprise, set GITHUB_API_URL to its API's address.",
    );
}

function addressIn(source: string): URL | undefined {
  return /^https?:\/\/\S+$/i.test(source) && URL.canParse(source) ? new URL(source) : undefined;
}

/** Such a name is safe in a path and in an address. */
export function isRepositoryName(name: string): boolean {
  return /^\w[\w-]{0,99}\/(?!\.\.?$)[\w.-]{1,100}$/.test(name);
}
