import { exitCode } from "../contract/errors.js";

const controller = new AbortController();
let isListening = false;

/** Aborts at the first Ctrl-C or termination, so that the work can stop its children and save. A second one exits. */
export function interruptSignal(): AbortSignal {
  for (const name of isListening ? [] : ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, interrupt);
  isListening = true;
  return controller.signal;
}

export function interrupt(): void {
  if (controller.signal.aborted) process.exit(exitCode.interrupted);
  controller.abort();
}

export function wasInterrupted(): boolean {
  return controller.signal.aborted;
}
