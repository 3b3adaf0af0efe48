import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Tool } from "../agents/types.js";
import { Source } from "../audit/source.js";
import { experimentTool, graphTools, readingTools } from "../audit/tools.js";
import { openWorkbench } from "../audit/workbench.js";
import { megabyte } from "../contract/bounds.js";
import { messageOf, UsageError } from "../contract/errors.js";
import { version } from "../contract/package.js";
import { graphOfRepository } from "../graph/index.js";
import { foldersAt } from "../jobs/folders.js";
import { hostTools } from "./host-tools.js";

/** A client gives a call up after a minute by default, unless it hears of progress. An audit's step can take longer. */
const heartbeatMs = 10_000;
const messageBytes = 10 * megabyte;

/** Serves the user's coding agent: the graph of the working tree, the findings, and the host's side of a run. */
export async function serveRepository(cwd: string | undefined, signal: AbortSignal): Promise<void> {
  const { repository, folders } = await foldersAt(cwd);
  // Brought up to date for each query, because the agent edits files between them.
  const graph = () => graphOfRepository(repository, { cacheDir: folders.cache });
  await serve([...graphTools(graph), ...hostTools(repository.root)], signal);
}

/** Serves the model that works on one job: the run's snapshot, its graph, and experiments. Nothing of other jobs. */
export async function serveJob(cwd: string | undefined, signal: AbortSignal): Promise<void> {
  const { repository } = await foldersAt(cwd);
  const bench = await openWorkbench(repository, { preferRun: true });
  try {
    await serve(
      [
        ...readingTools(new Source(bench.snapshot)),
        ...graphTools(bench.graph),
        ...(bench.lab ? [experimentTool(bench.lab)] : []),
      ],
      signal,
    );
  } finally {
    await bench.close();
  }
}

/** Resolves when the client hangs up or `signal` aborts. */
async function serve(tools: Tool[], signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
  const server = new McpServer({ name: "redhanded", version });
  for (const { name, description, input, run } of tools) {
    server.registerTool(name, { description, inputSchema: input }, async (values, call) => {
      const progressToken = call._meta?.progressToken;
      let progress = 0;
      const beat = setInterval(() => {
        if (progressToken === undefined) return;
        progress += 1;
        call
          .sendNotification({ method: "notifications/progress", params: { progressToken, progress } })
          .catch(() => {});
      }, heartbeatMs).unref();
      try {
        return { content: [{ type: "text", text: await run(values, call.signal) }] };
      } catch (error) {
        return { content: [{ type: "text", text: messageOf(error) }], isError: true };
      } finally {
        clearInterval(beat);
      }
    });
  }
  // The transport does not notice the end of its input, and closes by itself only on a message past its limit.
  const ended = new Promise<"hung-up" | "overflowed">((resolve) => {
    process.stdin.once("end", () => resolve("hung-up"));
    signal.addEventListener("abort", () => resolve("hung-up"));
    server.server.onclose = () => resolve("overflowed");
  });
  await server.connect(new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: messageBytes }));
  if ((await ended) === "hung-up") return server.close();
  process.stdin.destroy();
  throw new UsageError(
    `The client sent a message larger than ${messageBytes / megabyte} MB.`,
    "Store so long an answer with `redhanded answer <id> <file>`.",
  );
}
