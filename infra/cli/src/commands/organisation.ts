import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { group, type JsonOptions, jsonCommand, positiveInteger, withLimit } from "../options.ts";
import { fields, print } from "../output.ts";
import { printPages } from "../paging.ts";

export function addOrganisationCommands(program: Command): void {
  const orgs = group(program, "orgs", "organisations and their quotas, for the operator");

  withLimit(jsonCommand(orgs, "list", "all organisations", { isDefault: true })).action(
    async (options: JsonOptions & { limit: number }) => {
      await printPages(
        options,
        (page) => apiFromEnvironment().listOrganisations(page),
        {
          name: ({ name }) => name,
          "mcp connections": ({ mcpConnections }) => mcpConnections,
          created: ({ createdAt }) => createdAt,
        },
        "There is no organisation yet.",
      );
    },
  );

  jsonCommand(orgs, "set <org>", "create an organisation, or change its quota")
    .option("--mcp-connections <count>", "how many MCP connections it may have", positiveInteger)
    .action(async (org: string, { json, mcpConnections }: JsonOptions & { mcpConnections?: number }) => {
      const organisation = await apiFromEnvironment().putOrganisation({ org, mcpConnections });
      print({ json }, organisation, () =>
        fields({ organisation: org, "MCP connections": organisation.mcpConnections }),
      );
    });
}
