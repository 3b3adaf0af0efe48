import type { Command } from "commander";

// PLACEHOLDER
export function addFleetCommands(_program: Command): void {}
