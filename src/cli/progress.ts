import type { ProgressEvent } from "../contract/events.js";
import type { Usage } from "../contract/job.js";
import { forTerminal } from "../report/text.js";
import { printErrorLines } from "./output.js";

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Shows a run's events on stderr: one live line on a terminal, plain lines anywhere else. It names no finding. */
export class Progress {
  readonly #isLive: boolean;
  readonly #started = Date.now();
  readonly #running = new Map<string, string>();
  readonly #warned = new Set<string>();
  #timer?: NodeJS.Timeout;
  #stage = "";
  #queued = 0;
  #ended = 0;
  #usage?: Usage;

  constructor(private readonly isQuiet: boolean) {
    this.#isLive = !isQuiet && Boolean(process.stderr.isTTY) && process.env.TERM !== "dumb";
  }

  readonly onEvent = (event: ProgressEvent): void => {
    switch (event.type) {
      case "stage":
        this.#stage = event.detail ? `${event.stage}: ${event.detail}` : event.stage;
        [this.#queued, this.#ended] = [0, 0];
        if (!this.#isLive) this.#log(`· ${this.#stage}`);
        break;
      case "queued":
        this.#queued += event.jobs;
        break;
      case "job-started":
        this.#running.set(event.id, event.label);
        break;
      case "job-retry":
        this.#log(
          `  ${event.role}: ${event.reason}; trying again${event.waitMs > 0 ? ` in ${Math.ceil(event.waitMs / 1000)} s` : ""}`,
        );
        break;
      case "job-ended":
        this.#running.delete(event.id);
        this.#ended += 1;
        this.#usage = event.usage;
        this.#log(
          `  ${event.failure ? "✗" : "✓"} ${this.#ended}/${this.#queued} ${event.label}${event.failure ? `: ${event.failure}` : ""}`,
        );
        break;
      case "notice":
        if (!this.#warned.has(event.message))
          this.#log(event.level === "warning" ? `warning: ${event.message}` : event.message, event.level === "warning");
        this.#warned.add(event.message);
    }
    if (this.#isLive) this.#timer ??= setInterval(() => this.#draw(), 100).unref();
  };

  /** Clears the live line, until the next event. */
  pause(): void {
    if (this.#timer) process.stderr.write("\r\x1b[K");
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #log(line: string, isUrgent = false): void {
    if (this.isQuiet && !isUrgent) return;
    this.pause();
    printErrorLines([line]);
  }

  #draw(): void {
    const elapsed = Date.now() - this.#started;
    const { inputTokens, outputTokens, costUsd } = this.#usage ?? {};
    const parts = [
      `${spinner[Math.floor(elapsed / 100) % spinner.length]} ${this.#stage}`,
      this.#queued > 0 && `${this.#ended}/${this.#queued} jobs`,
      `${Math.floor(elapsed / 60_000)}:${String(Math.floor(elapsed / 1000) % 60).padStart(2, "0")}`,
      inputTokens && `${Math.round((inputTokens + (outputTokens ?? 0)) / 1000)}k tokens`,
      costUsd && `$${costUsd.toFixed(2)}`,
      [...this.#running.values()][0],
    ];
    const line = forTerminal(parts.filter(Boolean).join(" · ")).replaceAll("\n", " ");
    process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  }
}
