import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { defaultPayloadConverter } from "@temporalio/client";
import { bounds } from "../contract/bounds.js";
import { UsageError } from "../contract/errors.js";
import { hashContent } from "../contract/hash.js";
import { grpcCodeOf, grpcNotFound, patiently, type Server } from "./server.js";

const version = 1;
/** Temporal refuses a payload of over 2 MB, and warns of one over 256 KB. */
const pageBytes = 250_000;

/**
 * Values that workers share, though they share no disk. Each is compressed and kept as the input of a workflow that
 * does nothing, under an id that is its key, for as long as the namespace keeps history. So the audit's own history
 * holds keys alone, and no payload grows with a repository.
 */
export class Parcels {
  constructor(private readonly server: Server) {}

  /** Replaces any earlier value, whole or not at all. It takes no signal: what it stores has been paid for. */
  async put(key: string, value: unknown): Promise<void> {
    const bytes = await promisify(gzip)(JSON.stringify(value));
    const more: string[] = [];
    for (let start = pageBytes; start < bytes.length; start += pageBytes) {
      const page = bytes.subarray(start, start + pageBytes);
      const pageKey = `page/${hashContent(page)}`;
      await this.#write(pageKey, page, []);
      more.push(pageKey);
    }
    await this.#write(key, bytes.subarray(0, pageBytes), more);
  }

  /** Undefined if it was never put, or has expired. */
  async get<Value>(key: string, signal?: AbortSignal): Promise<Value | undefined> {
    const first = await this.#read(key, signal);
    if (!first) return undefined;
    const pages = [first.page];
    for (const pageKey of first.more) {
      const next = await this.#read(pageKey, signal);
      if (!next) return undefined;
      pages.push(next.page);
    }
    const bytes = await promisify(gunzip)(Buffer.concat(pages), { maxOutputLength: bounds.dataBytes });
    return JSON.parse(bytes.toString());
  }

  async #write(key: string, page: Uint8Array, more: string[]): Promise<void> {
    const { client, taskQueue } = this.server;
    await patiently(() =>
      client.workflow.start("parcel", {
        taskQueue,
        workflowId: `${taskQueue}/${key}`,
        workflowIdConflictPolicy: "TERMINATE_EXISTING",
        args: [{ version, more }, page],
      }),
    );
  }

  async #read(key: string, signal?: AbortSignal): Promise<{ page: Uint8Array; more: string[] } | undefined> {
    const input = await inputOf(this.server, `${this.server.taskQueue}/${key}`, signal);
    if (!input) return undefined;
    const [head, page] = input as [{ version: number; more: string[] }, Uint8Array];
    if (head.version === version) return { page, more: head.more };
    throw new UsageError(`${key} was stored by a newer redhanded (format ${head.version}).`, "Upgrade redhanded.");
  }
}

/** The arguments of a workflow's latest run. Reading them needs no worker. */
export async function inputOf(
  { client, namespace }: Server,
  workflowId: string,
  signal?: AbortSignal,
): Promise<unknown[] | undefined> {
  const request = { namespace, execution: { workflowId }, maximumPageSize: 1 };
  try {
    const { history } = await patiently(() => client.workflowService.getWorkflowExecutionHistory(request), signal);
    const payloads = history?.events?.[0]?.workflowExecutionStartedEventAttributes?.input?.payloads;
    return payloads?.map((payload) => defaultPayloadConverter.fromPayload(payload));
  } catch (error) {
    if (grpcCodeOf(error) === grpcNotFound) return undefined;
    throw error;
  }
}
