import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, Connection, isGrpcServiceError, NamespaceNotFoundError, type TLSConfig } from "@temporalio/client";
import { messageOf, UsageError } from "../contract/errors.js";
import type { ServerOptions } from "./options.js";

/** gRPC's codes for: cancelled, unknown, deadline exceeded, resource exhausted, aborted, internal, unavailable. */
const passingFaults = new Set([1, 2, 4, 8, 10, 13, 14]);
export const grpcNotFound = 5;
const longestOutageMs = 15 * 60_000;

export interface Server {
  client: Client;
  namespace: string;
  taskQueue: string;
  /** For a worker's own connection. */
  access: { address: string; apiKey?: string; tls: TLSConfig | false };
}

/** Connects for as long as `work` takes. Throws a `UsageError` if the server or the namespace cannot be reached. */
export async function withServer<T>(options: ServerOptions, work: (server: Server) => Promise<T>): Promise<T> {
  const { env } = process;
  const address = options.temporal ?? env.TEMPORAL_ADDRESS ?? "";
  if (!/^[^\s/@]+$/.test(address)) {
    throw new UsageError(
      address
        ? `${address.replace(/^(\w+:\/\/)?.*@/s, "$1")} is not a Temporal address.`
        : "No Temporal server is named.",
      "Give --temporal <host:port>, such as 127.0.0.1:7233, or set TEMPORAL_ADDRESS.",
    );
  }
  const namespace = options.namespace ?? (env.TEMPORAL_NAMESPACE || "default");
  const apiKey = options.apiKey ?? (env.TEMPORAL_API_KEY || undefined);
  const access = { address, apiKey, tls: tlsOf(options, apiKey) };

  let connection: Connection | undefined;
  try {
    // By default gRPC would come to wait two minutes before it looked for a restarted server.
    connection = await Connection.connect({ ...access, channelArgs: { "grpc.max_reconnect_backoff_ms": 1000 } });
    await connection.workflowService.describeNamespace({ namespace });
  } catch (error) {
    await connection?.close();
    throw new UsageError(
      `Cannot use the Temporal server at ${address}: ${messageOf((error as Error).cause ?? error)}`,
      "Check --temporal, --namespace, the --tls options and TEMPORAL_API_KEY. `temporal server start-dev` starts a local server.",
    );
  }
  try {
    const client = new Client({ connection, namespace });
    return await work({ client, namespace, taskQueue: options.taskQueue ?? "redhanded", access });
  } finally {
    await connection.close();
  }
}

/** Repeats a call to the server through a restart or an overload. The SDK alone gives up within seconds. */
export async function patiently<T>(call: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  let since: number | undefined;
  for (;;) {
    try {
      return await call();
    } catch (error) {
      signal?.throwIfAborted();
      since ??= Date.now();
      if (!isPassing(error) || Date.now() - since > longestOutageMs) throw error;
      await sleep(500, undefined, { signal });
    }
  }
}

/** A server that has just started may not know its namespace yet. That must not pass for a missing workflow. */
function isPassing(error: unknown): boolean {
  const lacksNamespace = isGrpcServiceError(error) && /^Namespace \S+ (is )?not found/i.test(error.details);
  return lacksNamespace || error instanceof NamespaceNotFoundError || passingFaults.has(grpcCodeOf(error) ?? 0);
}

export function grpcCodeOf(error: unknown): number | undefined {
  if (isGrpcServiceError(error)) return error.code;
  return error instanceof Error && error.cause ? grpcCodeOf(error.cause) : undefined;
}

function tlsOf({ tls, tlsCa, tlsCert, tlsKey, tlsServerName }: ServerOptions, apiKey?: string): TLSConfig | false {
  if (!(tls ?? apiKey ?? tlsCa ?? tlsCert ?? tlsKey ?? tlsServerName)) return false;
  if (!tlsCert !== !tlsKey) {
    throw new UsageError("A client certificate needs its key.", "Give both --tls-cert and --tls-key.");
  }
  return {
    serverNameOverride: tlsServerName,
    serverRootCACertificate: tlsCa ? readPem(tlsCa) : undefined,
    clientCertPair: tlsCert && tlsKey ? { crt: readPem(tlsCert), key: readPem(tlsKey) } : undefined,
  };
}

function readPem(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`, "Give the --tls options the paths of PEM files.");
  }
}
