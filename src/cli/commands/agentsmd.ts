import type { Command } from "commander";

// PLACEHOLDER
export function addAgentsmdCommands(_program: Command): void {}
