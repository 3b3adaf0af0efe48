import { auditRoles } from "../../audit/roles/index.js";
import { hashOf } from "../../contract/hash.js";
import { tiers } from "../../contract/job.js";
import { defined, type RunOptions } from "../../contract/options.js";
import { version } from "../../contract/package.js";
import { chosenAgent, describeStaff, hireStaff, type Staff } from "../../jobs/staff.js";
import { loadUserConfig } from "../../jobs/user-config.js";
import { hostRefused, type SharedSettings, sharedSchema, type WorkerSettings } from "../options.js";

const hired = new Map<string, Staff>();

/** The audit's choice wins where it makes one. The worker's model and effort go only with the worker's agent. */
export function settingsFor(worker: WorkerSettings, audit: SharedSettings): SharedSettings & RunOptions {
  const { agentCommand, unsandboxed, model = process.env.REDHANDED_MODEL || undefined, effort } = worker;
  const own = chosenAgent({ agent: worker.agent, agentCommand }, loadUserConfig());
  const asked = defined(sharedSchema.parse(audit));
  const agent = asked.agent ?? own ?? "none";
  if (agent === "host") throw hostRefused();
  return defined({ ...(agent === (own ?? agent) && { model, effort }), ...asked, agent, agentCommand, unsandboxed });
}

/** Hired once for each choice, since that starts the agent's program to check it. */
export async function staffFor({ agent, agentCommand, model, effort }: RunOptions): Promise<Staff> {
  const key = hashOf(agent, agentCommand, model, effort);
  // `settingsFor` has decided whether the worker's own model applies.
  const env = { ...process.env, REDHANDED_MODEL: undefined };
  const staff = hired.get(key) ?? (await hireStaff({ agent, agentCommand, model, effort }, loadUserConfig(), env));
  hired.set(key, staff);
  return staff;
}

/** Workers that differ in this would not recognise each other's jobs. It is short enough for an error to show. */
export function crewOf(staff: Staff): string {
  const roles = auditRoles.map(({ name }) => {
    const agent = staff.agentFor(name);
    return [agent?.name, tiers.map((tier) => agent?.model(tier)), agent?.effort, agent?.contextTokens];
  });
  return `redhanded ${version} with ${describeStaff(staff).name} (settings ${hashOf(roles).slice(0, 6)})`;
}
