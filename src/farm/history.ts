import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { bounds, megabyte } from "../contract/bounds.js";
import { UsageError } from "../contract/errors.js";
import { farmHome } from "../jobs/folders.js";
import { maskSecrets } from "../report/secrets.js";
import type { FarmSettings } from "./options.js";
import type { Outcome } from "./state.js";

const version = 1;

/** One line of `history.jsonl`. */
export interface HistoryEvent {
  version: typeof version;
  /** ISO 8601. */
  at: string;
  event:
    | "started"
    | "candidate"
    | "dropped"
    | "gate"
    | "cloned"
    | "triaged"
    | "fixed"
    | "forked"
    | "pushing"
    | "paused"
    | "ended";
  /** `owner/repo#123`, or `owner/repo` for an audit. */
  target?: string;
  /** In words. For `pushing`, the branch as a pull request names it: `owner:branch`. */
  detail: string;
  outcome?: Outcome["outcome"];
  /** The ids of the findings that an outcome is about. */
  findings?: string[];
  commit?: string;
  url?: string;
}

const soundEvent = z.object({
  version: z.literal(version),
  at: z.string(),
  event: z.string(),
  target: z.string().optional(),
  detail: z.string(),
  outcome: z.string().optional(),
  findings: z.array(z.string()).optional(),
  url: z.string().optional(),
});

/** All that the farm has seen, decided and done, oldest first. A line that was cut short costs only itself. */
export function farmHistory(): HistoryEvent[] {
  return readHistory()
    .split("\n")
    .flatMap((line) => {
      const event = parsed(line);
      if (typeof event?.version === "number" && event.version > version)
        throw new UsageError(`${historyPath()} was written by a newer redhanded.`, "Upgrade redhanded.");
      return event && soundEvent.safeParse(event).success ? [event] : [];
    });
}

export function record(event: Omit<HistoryEvent, "version" | "at">): void {
  const line = JSON.stringify({ version, at: new Date().toISOString(), ...event, detail: maskSecrets(event.detail) });
  appendFileSync(historyPath(), `${line}\n`, { mode: 0o600 });
}

/** Ends a line that a crash cut short, so that the next one stands alone. */
export function mendHistory(): void {
  if ((readHistory().at(-1) ?? "\n") !== "\n") appendFileSync(historyPath(), "\n");
}

/** The endings that keep a later run away from an issue or a finding. */
export function settledEndings({ again, autoBypass, agent = "none" }: FarmSettings): HistoryEvent[] {
  const settles = (outcome: Outcome["outcome"] | undefined): boolean => {
    if (outcome === "draft") return true;
    if (again || outcome === undefined || outcome === "failed") return false;
    if (outcome === "untriaged") return agent === "none";
    return outcome === "held" ? autoBypass === true : true;
  };
  return farmHistory().filter(({ outcome }) => settles(outcome));
}

export function describeEnding({ at, outcome, url }: HistoryEvent): string {
  const remedy = outcome === "draft" ? url : "--again takes it up once more";
  return `the history has seen it (${outcome} on ${at.slice(0, 10)}; ${remedy})`;
}

function readHistory(): string {
  const path = historyPath();
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size <= bounds.dataBytes) return size === 0 ? "" : readFileSync(path, "utf8");
  throw new UsageError(
    `${path} is over ${bounds.dataBytes / megabyte} MB.`,
    'Delete its lines whose "event" is "candidate" or "dropped". No later run needs them.',
  );
}

function historyPath(): string {
  return join(farmHome().root, "history.jsonl");
}

function parsed(line: string): HistoryEvent | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}
