import type { Command } from "commander";

// PLACEHOLDER
export function addFarmCommands(_program: Command): void {}
