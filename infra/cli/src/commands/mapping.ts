import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { diffLines, renderOutcome } from "../config/render.ts";
import {
  group,
  type ListOptions,
  listCommand,
  type OrgOptions,
  orgCommand,
  positiveInteger,
  withLimit,
} from "../options.ts";
import { plain, print } from "../output.ts";
import { printPages } from "../paging.ts";

export function addMappingCommands(program: Command): void {
  const mappings = group(program, "mappings", "the mapped tools and their versions");

  listCommand(mappings, "the mapped tools").action(async (options: ListOptions) => {
    await printPages(
      options,
      (page) => apiFromEnvironment().listMappings({ org: options.org, ...page }),
      {
        tool: ({ tool }) => tool,
        tier: ({ mapping }) => mapping.tier,
        status: ({ status }) => status,
        version: ({ version }) => version,
        "confirmed by": ({ confirmedBy }) => confirmedBy.name,
        at: ({ confirmedAt }) => confirmedAt,
      },
      "No tool is mapped.",
    );
  });

  withLimit(orgCommand(mappings, "versions <tool>", "a tool's versions, newest first, with what each changed")).action(
    async (tool: string, options: ListOptions) => {
      const page = await apiFromEnvironment().listMappingVersions({ org: options.org, tool, limit: options.limit });
      print(options, page, ({ items }) =>
        items
          .flatMap(({ version, mapping, confirmedBy, confirmedAt, diff }) => [
            plain(`version ${version}: ${mapping.tier}, confirmed by ${confirmedBy.name} at ${confirmedAt}`),
            ...diffLines(diff),
          ])
          .join("\n"),
      );
    },
  );

  orgCommand(mappings, "rollback <tool>", "confirm an earlier version's mapping again")
    .requiredOption("--to <version>", "the version's number", positiveInteger)
    .action(async (tool: string, options: OrgOptions & { to: number }) => {
      const outcome = await apiFromEnvironment().rollBackMapping({ org: options.org, tool, version: options.to });
      print(options, outcome, () =>
        renderOutcome(outcome, "Rolled back. Change your file too, or apply will undo this."),
      );
    });
}
