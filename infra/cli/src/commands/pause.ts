import type { Pause } from "@onceward/contracts";
import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { type OrgOptions, orgCommand } from "../options.ts";
import { print, table } from "../output.ts";

type Target = OrgOptions & { tool?: string; connection?: string };

const withTarget = (command: Command) =>
  command.option("--tool <name>", "this tool alone").option("--connection <name>", "this connection alone");

export function addPauseCommands(program: Command): void {
  withTarget(orgCommand(program, "pause", "pause an organisation's writes; reads and read-backs go on"))
    .option("--reason <text>", "why, for colleagues and the trail", "No reason was given")
    .action(async ({ json, ...request }: Target & { reason: string }) => {
      print({ json }, await apiFromEnvironment().pauseWrites(request), render);
    });

  withTarget(orgCommand(program, "resume", "lift one pause")).action(async ({ json, ...target }: Target) => {
    print({ json }, await apiFromEnvironment().resumeWrites(target), render);
  });

  orgCommand(program, "pauses", "where writes are paused").action(async ({ json, org }: OrgOptions) => {
    print({ json }, await apiFromEnvironment().listPauses({ org }), render);
  });
}

const render = ({ items }: { items: Pause[] }) =>
  table(
    items,
    {
      paused: ({ scope, name }) => `${scope} ${name}`,
      since: ({ at }) => at,
      by: ({ by }) => by.name,
      reason: ({ reason }) => reason,
    },
    "No writes are paused.",
  );
