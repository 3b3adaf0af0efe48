import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface OsvRecord {
  id: string;
  /** The `ecosystem name version` triples that a query must name to get it. */
  hits: string[];
  [field: string]: unknown;
}

/**
 * OSV's API as its description gives it: a batch of at most 1,000 queries is answered in order with ids only,
 * each result pages by its own token, and a result with nothing in it is `{}`.
 * `intercept` returns true for a request that it has taken over.
 */
export async function startOsv(
  records: OsvRecord[],
  { pageSize = 100, intercept = (_path: string, _response: ServerResponse): unknown => false } = {},
) {
  const batches: { package: { name: string; ecosystem: string }; version: string; page_token?: string }[][] = [];
  const modified = "2024-01-01T00:00:00Z";
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (intercept(request.url, response)) return;
    const reply = (status: number, value: unknown) => response.writeHead(status).end(JSON.stringify(value));
    if (request.method === "GET") {
      const record = records.find(({ id }) => request.url === `/v1/vulns/${id}`);
      return record ? reply(200, { ...record, hits: undefined, modified }) : reply(404, { code: 5 });
    }
    const { queries } = JSON.parse(body);
    if (request.url !== "/v1/querybatch" || queries.length > 1000) return reply(400, { code: 3 });
    batches.push(queries);
    const results = queries.map((query) => {
      const key = `${query.package.ecosystem} ${query.package.name} ${query.version}`;
      const all = records.filter(({ hits }) => hits.includes(key)).map(({ id }) => ({ id, modified }));
      const start = Number(query.page_token ?? 0);
      const end = start + pageSize;
      if (all.length === 0) return {};
      return { vulns: all.slice(start, end), next_page_token: end < all.length ? String(end) : undefined };
    });
    reply(200, { results });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, batches };
}
