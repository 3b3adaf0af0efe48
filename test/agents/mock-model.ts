// A loopback server that stands in for a model. It speaks the four streaming formats in wire-formats.ts.
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { onTestFinished } from "vitest";
import { type Conversation, type Turn, wireFormats } from "./wire-formats.js";

export type MockAnswer =
  | string
  | Turn
  | { status: number; message: string; code?: string; headers?: Record<string, string> }
  /** Sends the stream that `rewrite` makes of this turn's events. */
  | (Turn & { rewrite(events: ReturnType<typeof JSON.parse>[]): Iterable<object | string> });

export interface MockRequest extends Conversation {
  path: string;
  headers: IncomingHttpHeaders;
  body: ReturnType<typeof JSON.parse>;
}

export interface MockModel {
  /** Without a path. */
  url: string;
  requests: MockRequest[];
  /** Hosts that a client asked for, with the mock as its proxy. Each was refused. */
  refusedHosts: string[];
  stop(): Promise<void>;
}

/** Call it inside a test, with which it ends. `prompt` is all the user's text in the conversation. */
export async function startMockModel(
  answer: (prompt: string, request: MockRequest) => MockAnswer | Promise<MockAnswer>,
): Promise<MockModel> {
  const requests: MockRequest[] = [];
  const refusedHosts: string[] = [];
  const server = createServer(async (incoming, response) => {
    const { url: path, headers } = incoming;
    const proxied = !path.startsWith("/");
    if (proxied) refusedHosts.push(headers.host);
    const format = wireFormats.find((candidate) => candidate.path.test(path));
    if (proxied || !format || incoming.method !== "POST") return response.writeHead(404).end();

    const body = await json(incoming);
    const request = { path, headers, body, ...format.read(body) };
    requests.push(request);
    const given = await answer(request.prompt, request);
    const turn = typeof given === "string" ? { text: given } : given;
    if ("status" in turn) {
      const error = format.error(turn.status, turn.message, turn.code);
      response.writeHead(turn.status, { "content-type": "application/json", ...turn.headers });
      return response.end(JSON.stringify(error));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const events = format.write(turn, request, `${requests.length}`);
    await pipeline(framed("rewrite" in turn ? turn.rewrite(events) : events), response).catch(() => {});
  });
  server.on("upgrade", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 426 Upgrade Required\r\n\r\n"));
  server.on("connect", (incoming, socket) => {
    refusedHosts.push(incoming.url);
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const stop = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, refusedHosts, stop };
}

function* framed(events: Iterable<object | string>) {
  for (const event of events) {
    if (typeof event === "string") yield `data: ${event}\n\n`;
    else yield `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  }
}
