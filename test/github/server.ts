import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
  /** The connection is lost in the middle of the body. */
  breaksOff?: boolean;
}

/** A loopback server that stands in for GitHub until the test ends. */
export async function serve(reply: (url: URL, nth: number) => Reply) {
  const requests: { method: string; url: URL; authorization?: string }[] = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    requests.push({ method: request.method, url, authorization: request.headers.authorization });
    const { status = 200, headers, body = {}, breaksOff } = reply(url, requests.length);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    if (breaksOff) response.write("[", () => response.destroy());
    else response.end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

/** The limit is spent, and comes back in so many seconds. */
export function rateLimited(seconds: number): Reply {
  const reset = String(Math.floor(Date.now() / 1000) + seconds);
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset };
  return { status: 403, headers, body: { message: "API rate limit exceeded" } };
}
