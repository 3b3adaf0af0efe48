import { rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../contract/errors.js";
import { hashOf } from "../contract/hash.js";
import { readStored, writeStored } from "../repo/stored.js";
import type { Folders } from "./folders.js";
import type { Session } from "./session.js";

const version = 1;
const gateShape = z.object({ name: z.string(), shown: z.string(), question: z.string() });

/** A point at which a workflow needs a person's yes or no. */
export interface Gate {
  name: string;
  /** All that the person decides on. A decision holds for exactly this text and this question. */
  shown: string;
  question: string;
  /** No flag and no agent can approve it. */
  terminalOnly?: boolean;
}

export interface Decision {
  verdict: "approved" | "rejected";
  /** `relay` is an agent that passes on its user's answer. */
  via: "terminal" | "flag" | "relay";
}

interface Stored extends Gate {
  decision?: Decision & { hash: string; at: string };
}

/** The decision on what is shown now. With none and nobody to ask, the gate is posted and the workflow should wait. */
export async function passGate({ folders, confirm }: Session, gate: Gate): Promise<Decision | undefined> {
  const posted = readGate(folders, gate.name);
  if (posted?.question === gate.question && posted.decision?.hash === hashOf(gate.shown)) return posted.decision;
  writeStored(pathOf(folders, gate.name), version, gate);
  if (!confirm) return undefined;
  const verdict = (await confirm(`${gate.shown}\n${gate.question}`)) ? "approved" : "rejected";
  return decideGate(folders, gate.name, { verdict, via: "terminal" });
}

export function decideGate(folders: Folders, name: string, decision: Decision): Decision {
  const gate = requireGate(folders, name);
  if (gate.terminalOnly && decision.verdict === "approved" && decision.via !== "terminal") {
    throw new UsageError(
      `${name} can be approved only by a person at a terminal.`,
      `Type \`redhanded gate ${name} --approve\` in a terminal yourself, with no pipe and no --relay.`,
    );
  }
  const bound = { ...decision, hash: hashOf(gate.shown), at: new Date().toISOString() };
  writeStored(pathOf(folders, name), version, { ...gate, decision: bound });
  return decision;
}

/** For a workflow that keeps the decision itself, and will use the name again. */
export function closeGate(folders: Folders, name: string): void {
  rmSync(pathOf(folders, name), { force: true });
}

export function requireGate(folders: Folders, name: string): Gate {
  const gate = readGate(folders, name);
  if (gate) return gate;
  throw new UsageError(`No gate named ${name} is open here.`, "`redhanded resume` shows the one that is.");
}

export function readGate(folders: Folders, name: string): Stored | undefined {
  return readStored<Stored>(pathOf(folders, name), version, gateShape);
}

/** In the cache, where the repository cannot answer for its user, and only for as long as the run. */
function pathOf({ cache }: Folders, name: string): string {
  return join(cache, "run", "gates", `${hashOf(name)}.json`);
}
