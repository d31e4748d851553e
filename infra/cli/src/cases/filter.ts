import type { CaseFilter } from "@onceward/contracts";
import type { Command } from "commander";
import type { OrgOptions } from "../options.ts";

export type FilterOptions = OrgOptions & Omit<CaseFilter, "owned"> & { unowned?: true };

export const withFilter = (command: Command): Command =>
  command
    .option("--connection <name>", "only on this connection")
    .option("--tool <name>", "only of this tool")
    .option("--cause <cause>", "only with this cause")
    .option("--owner <name>", "only this person's")
    .option("--unowned", "only those without an owner")
    .option("--escalated", "only those that need a person");

export function filterOf({ org, connection, tool, cause, owner, unowned, escalated }: FilterOptions): CaseFilter {
  return { org, connection, tool, cause, owner, escalated, owned: unowned && false };
}
