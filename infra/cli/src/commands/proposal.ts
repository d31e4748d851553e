import type { Command } from "commander";

export function addProposalCommands(_program: Command): void {}
