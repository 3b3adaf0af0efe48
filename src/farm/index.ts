export { farm } from "./farm.js";
export { farmHistory, type HistoryEvent as FarmEvent } from "./history.js";
export type { FarmOptions } from "./options.js";
export type { FarmResult } from "./result.js";
