import type { Command } from "commander";

export function addCallCommands(_program: Command): void {}
