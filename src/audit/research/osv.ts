import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { z } from "zod";
import { pythonName } from "./formats.js";
import type { Locked } from "./locks.js";
import { orderIn } from "./versions.js";

/** OSV refuses a larger batch. */
const batchSize = 1000;
const maxPages = 10;
const maxAttempts = 3;
const maxReplyBytes = 20_000_000;

const batchSchema = z.object({
  results: z.array(
    z.object({
      vulns: z.array(z.object({ id: z.string().regex(/^\w[\w.:-]{0,99}$/) })).default([]),
      next_page_token: z.string().optional(),
    }),
  ),
});

const rangeSchema = z.object({
  type: z.string(),
  events: z.array(z.object({ introduced: z.string().optional(), fixed: z.string().optional() })),
});
const vulnerabilitySchema = z.object({
  summary: z.string().optional(),
  details: z.string().optional(),
  withdrawn: z.string().optional(),
  aliases: z.array(z.string()).nullish(),
  affected: z
    .array(
      z.object({
        package: z.object({ ecosystem: z.string(), name: z.string() }).optional(),
        ranges: z.array(rangeSchema).default([]),
      }),
    )
    .nullish(),
});
export type Vulnerability = z.infer<typeof vulnerabilitySchema>;

/** A client for version 1 of OSV's API. */
export class Osv {
  constructor(
    private readonly url: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Yields each page as it comes, so that a later failure loses nothing. */
  async *query(packages: Locked[]): AsyncGenerator<{ query: Locked; ids: string[]; complete: boolean }> {
    let pending: { query: Locked; token?: string }[] = packages.map((query) => ({ query }));
    for (let page = 0; pending.length > 0; page++) {
      if (page === maxPages) throw new Error(`some have more than ${maxPages} pages of advisories`);
      const next: typeof pending = [];
      for (let start = 0; start < pending.length; start += batchSize) {
        const batch = pending.slice(start, start + batchSize);
        const queries = batch.map(({ query, token }) => ({
          package: { name: query.package, ecosystem: query.ecosystem },
          version: query.version,
          page_token: token,
        }));
        const { results } = await this.request("querybatch", batchSchema, { queries });
        if (results.length !== batch.length) throw new Error("its reply does not match the queries");
        for (const [index, { query }] of batch.entries()) {
          const { vulns = [], next_page_token: token } = results[index] ?? {};
          if (token) next.push({ query, token });
          yield { query, ids: vulns.map(({ id }) => id), complete: !token };
        }
      }
      pending = next;
    }
  }

  /** A batch gives ids only; the rest takes a request each. */
  async describe(ids: string[]): Promise<{ details: Map<string, Vulnerability>; failure?: unknown }> {
    const details = new Map<string, Vulnerability>();
    let failure: unknown;
    const limit = pLimit(8);
    const fetchOne = async (id: string) => {
      try {
        details.set(id, await this.request(`vulns/${id}`, vulnerabilitySchema));
      } catch (error) {
        failure ??= error;
      }
    };
    await Promise.all(ids.map((id) => limit(fetchOne, id)));
    return { details, failure };
  }

  private async request<T>(path: string, schema: z.ZodType<T>, body?: object): Promise<T> {
    const { signal } = this;
    const post = body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    for (let attempt = 1; ; attempt++) {
      const response = await fetch(`${this.url}/v1/${path}`, { ...post, signal, redirect: "error" });
      if (response.ok) return await readReply(response, schema);
      await response.body?.cancel();
      const mayPass = response.status === 429 || response.status >= 500;
      if (!mayPass || attempt === maxAttempts) throw new Error(`HTTP ${response.status}`);
      const seconds = Number.parseInt(response.headers.get("retry-after") ?? "", 10);
      await sleep(1000 * (seconds >= 0 ? Math.min(seconds, 3600) : attempt), undefined, { signal });
    }
  }
}

async function readReply<T>(response: Response, schema: z.ZodType<T>): Promise<T> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > maxReplyBytes) throw new Error("its reply is too large");
    chunks.push(chunk);
  }
  try {
    return schema.parse(JSON.parse(Buffer.concat(chunks).toString("utf8")));
  } catch {
    throw new Error("its reply is not in OSV's format");
  }
}

/** The fix that ends the affected range which holds the locked version, if that range has one. */
export function fixedIn({ affected }: Vulnerability, locked: Locked): string | undefined {
  const compare = orderIn(locked.ecosystem);
  const nameOf = (name: string) => (locked.ecosystem === "PyPI" ? pythonName(name) : name);
  return (affected ?? [])
    .filter((entry) => entry.package?.ecosystem === locked.ecosystem && nameOf(entry.package.name) === locked.package)
    .flatMap(({ ranges }) => ranges.filter(({ type }) => type !== "GIT"))
    .map(({ events }) => {
      const later = events
        .map(({ introduced, fixed }) => ({ fixed, version: fixed ?? introduced ?? "0" }))
        .filter(({ version }) => version !== "0" && compare(version, locked.version) > 0);
      return later.sort((a, b) => compare(a.version, b.version))[0]?.fixed;
    })
    .find(Boolean);
}
