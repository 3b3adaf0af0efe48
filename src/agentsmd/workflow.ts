import type { Workflow } from "../jobs/workflow.js";

// PLACEHOLDER
export const workflow: Workflow = { roles: [], resume: () => Promise.reject(new Error("unbuilt")), summary: () => [] };
