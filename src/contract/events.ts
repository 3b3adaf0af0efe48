import type { Usage } from "./job.js";

export type ProgressEvent =
  | { type: "stage"; stage: string; detail?: string }
  /** A stage has this many new jobs to ask. */
  | { type: "queued"; role: string; jobs: number }
  | { type: "job-started"; id: string; role: string; label: string }
  | { type: "job-retry"; id: string; role: string; reason: string; waitMs: number }
  | { type: "job-ended"; id: string; role: string; label: string; failure?: string; usage: Usage }
  | { type: "notice"; level: "info" | "warning"; message: string };

export type Emit = (event: ProgressEvent) => void;
