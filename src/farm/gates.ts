import { hashOf } from "../contract/hash.js";
import { closeGate, type Decision, type Gate, passGate } from "../jobs/gates.js";
import { maskSecrets } from "../report/secrets.js";
import { record } from "./history.js";
import { type Farm, type Outcome, type Pause, saveState } from "./state.js";

const gateKinds = {
  RECON: "soft",
  TRIAGE: "soft",
  ESCALATE: "soft",
  "SECURITY-ROUTE": "soft",
  "DISPATCH-CHANNEL": "soft",
  DIFF: "hard",
  "ADVISORY-REVIEW": "hard",
  SUBMIT: "hard",
} as const;

export interface FarmGate extends Pick<Gate, "shown" | "question"> {
  name: keyof typeof gateKinds;
  /** The target's id, for any gate but RECON. */
  target?: string;
}

/** Undefined when the gate is approved. Otherwise the wait for a person, or what their refusal means. */
export function blockedAt(farm: Farm, gate: FarmGate): Pause | Outcome | undefined {
  const flag = flagThatPasses(farm, gate);
  if (flag && !farm.state.decisions[keyOf(gate)]) keep(farm, gate, "approved", flag);
  const verdict = farm.state.decisions[keyOf(gate)];
  if (verdict === "rejected") return { outcome: "rejected", reason: `a person rejected it at ${gate.name}` };
  return verdict ? undefined : { waits: "gate", gate };
}

/** Puts a gate to a person. False when there is no answer yet: the gate is then posted, and the run should wait. */
export async function askPerson(farm: Farm, gate: FarmGate): Promise<boolean> {
  const { name, question } = gate;
  const shown = maskSecrets(gate.shown);
  const decision = await passGate(farm.session, { name, shown, question, terminalOnly: name === "SUBMIT" });
  if (!decision) return false;
  keep(farm, gate, decision.verdict, decision.via);
  closeGate(farm.session.folders, name);
  return true;
}

function flagThatPasses({ settings }: Farm, { name }: FarmGate): string | undefined {
  if (settings.autoBypass) return "--auto-bypass";
  return settings.auto && gateKinds[name] === "soft" ? "--auto" : undefined;
}

function keep(farm: Farm, gate: FarmGate, verdict: Decision["verdict"], via: string): void {
  record({ event: "gate", target: gate.target, detail: `${gate.name} ${verdict} by ${via}` });
  farm.state.decisions[keyOf(gate)] = verdict;
  saveState(farm);
}

function keyOf({ name, target, shown }: FarmGate): string {
  return hashOf(name, target, shown);
}
