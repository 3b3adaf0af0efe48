import type { Command } from "commander";

// PLACEHOLDER
export function addIntegrationsCommands(_program: Command): void {}
