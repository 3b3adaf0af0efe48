import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import type { Execution } from "./types.js";

/** Keeps the start and the end of a stream, `limit` bytes in all. Call the result once the stream has ended. */
export function captureOutput(stream: Readable | null, limit: number): () => { text: string; truncated: boolean } {
  const half = Math.floor(limit / 2);
  const head: Buffer[] = [];
  let tail: Buffer[] = [];
  let total = 0;
  let tailBytes = 0;
  stream?.on("data", (chunk: Buffer) => {
    const room = Math.max(0, half - total);
    total += chunk.length;
    if (room > 0) head.push(chunk.subarray(0, room));
    if (chunk.length <= room) return;
    tail.push(chunk.subarray(room));
    tailBytes += chunk.length - room;
    if (tailBytes <= limit) return;
    tail = [Buffer.concat(tail).subarray(-half)];
    tailBytes = half;
  });
  return () => {
    const cut = total - 2 * half;
    const middle = Buffer.from(cut > 0 ? `\n[${cut} bytes cut]\n` : "");
    return {
      text: Buffer.concat([...head, middle, Buffer.concat(tail).subarray(-half)]).toString(),
      truncated: cut > 0,
    };
  };
}

/** Plain text of about `limit` characters at most, cut from the middle. */
export function shorten(text: string, limit: number): string {
  const plain = stripVTControlCharacters(text).trim();
  if (plain.length <= limit) return plain;
  return `${plain.slice(0, limit / 2)}\n[${plain.length - limit} characters cut]\n${plain.slice(-limit / 2)}`;
}

/** Plain text in which each path below `root` is relative to it. */
export function withoutRoot(text: string, root: string): string {
  return stripVTControlCharacters(text)
    .replaceAll(`file://${root}/`, "")
    .replaceAll(`${root}/`, (found, at: number, whole: string) => (/[\w.]/.test(whole[at - 1] ?? "") ? found : ""));
}

export function succeeded(execution: Execution): boolean {
  return execution.kind === "exited" && execution.code === 0;
}

/** How a command ended, to follow "It". */
export function describeEnding(execution: Execution): string {
  switch (execution.kind) {
    case "exited":
      return `exited with status ${execution.code}`;
    case "timed-out":
      return `was stopped after ${execution.limitMs / 1000} s`;
    case "killed":
      return `was stopped: it ${execution.reason}`;
    case "missing":
      return `could not start: ${execution.program} is not installed`;
  }
}
