import { messageOf, UsageError } from "../../contract/errors.js";
import type { Snapshot } from "../../repo/types.js";
import { type Locked, readLockFiles } from "./locks.js";
import { fixedIn, Osv, type Vulnerability } from "./osv.js";

export interface Advisory extends Locked {
  id: string;
  summary: string;
  fixedIn?: string;
}

export interface Research {
  advisories: Advisory[];
  /** Distinct package versions that OSV answered for. */
  checked: number;
  limitations: string[];
}

const maxPackages = 10_000;
const maxDetails = 300;
const limitMs = 120_000;

/**
 * Looks up the locked dependency versions at OSV, which is sent their names and versions only.
 * What could not be read or asked is a limitation. Only aborting `signal`, or an invalid address, rejects.
 */
export async function findAdvisories(
  snapshot: Snapshot,
  { signal, url, timeoutMs = limitMs }: { signal?: AbortSignal; url?: string; timeoutMs?: number } = {},
): Promise<Research> {
  const deadline = AbortSignal.timeout(timeoutMs);
  const osv = new Osv(addressOf(url), signal ? AbortSignal.any([signal, deadline]) : deadline);
  const { locked, limitations } = await readLockFiles(snapshot);
  const distinct = [...new Map(locked.map((entry) => [keyOf(entry), entry])).values()];
  if (distinct.length > maxPackages) {
    limitations.push(`Only the first ${maxPackages} of ${distinct.length} locked versions were looked up.`);
  }
  const reasonFor = (error: unknown) => {
    signal?.throwIfAborted();
    if (deadline.aborted) return `the limit of ${timeoutMs / 1000} s was reached`;
    return messageOf(error instanceof Error && error.cause ? error.cause : error);
  };

  const ids = new Map<string, Set<string>>();
  let checked = 0;
  try {
    for await (const answer of osv.query(distinct.slice(0, maxPackages))) {
      const key = keyOf(answer.query);
      ids.set(key, new Set([...(ids.get(key) ?? []), ...answer.ids]));
      if (answer.complete) checked++;
    }
  } catch (error) {
    limitations.push(`OSV answered for ${checked} of ${distinct.length} locked versions: ${reasonFor(error)}.`);
  }

  const found = [...new Set([...ids.values()].flatMap((set) => [...set]))].sort();
  const { details, failure } = await osv.describe(found.slice(0, maxDetails));
  if (details.size < found.length) {
    const reason = failure ? reasonFor(failure) : `at most ${maxDetails} are fetched`;
    limitations.push(`${found.length - details.size} of ${found.length} advisories have no details: ${reason}.`);
  }
  const advisories = locked.flatMap((entry) => advisoriesFor(entry, ids.get(keyOf(entry)) ?? [], details));
  return { advisories, checked, limitations };
}

function addressOf(url: string | undefined): string {
  const address = url ?? (process.env.REDHANDED_OSV_URL || "https://api.osv.dev");
  if (/^https?:\/\//.test(address) && URL.canParse(address)) return address.replace(/\/$/, "");
  throw new UsageError(
    `"${address}" is not an address for OSV.`,
    "Set REDHANDED_OSV_URL to an http(s) URL, or unset it.",
  );
}

function keyOf(entry: Locked): string {
  return `${entry.ecosystem} ${entry.package} ${entry.version}`;
}

/** Several databases list one flaw under ids of their own; it is reported once, under the first. */
function advisoriesFor(entry: Locked, ids: Iterable<string>, details: Map<string, Vulnerability>): Advisory[] {
  const seen = new Set<string>();
  return [...ids].sort().flatMap((id) => {
    const detail = details.get(id);
    if (detail?.withdrawn) return [];
    const names = [id, ...(detail?.aliases ?? [])];
    const isRepeat = names.some((name) => seen.has(name));
    for (const name of names) seen.add(name);
    if (isRepeat) return [];
    const summary = detail ? detail.summary || detail.details || "No summary." : "Its details were not fetched.";
    const fixed = detail && fixedIn(detail, entry);
    return {
      id,
      ...entry,
      summary: summary.replace(/\s+/g, " ").trim().slice(0, 300),
      ...(fixed && { fixedIn: fixed }),
    };
  });
}
