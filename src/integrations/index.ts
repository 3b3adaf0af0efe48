export { initIntegrations, integrations } from "./integrations.js";
export type { IntegrationsOptions } from "./options.js";
export type { Cluster, IntegrationsResult, Repair } from "./result.js";
