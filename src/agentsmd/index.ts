export { agentsmd } from "./agentsmd.js";
export type { AgentsmdOptions } from "./options.js";
export type { AgentsmdResult } from "./result.js";
export type { MinedRule } from "./rule.js";
