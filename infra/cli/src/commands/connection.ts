import type { ConnectionHealth, ConnectionTest } from "@onceward/contracts";
import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { CommandError, exitCodes } from "../exit.ts";
import { group, type JsonOptions, jsonCommand, type OrgOptions, orgCommand } from "../options.ts";
import { fields, print, table } from "../output.ts";

export function addConnectionCommands(program: Command): void {
  const connections = group(program, "connections", "an organisation's MCP servers and HTTP APIs");

  orgCommand(connections, "list", "the connections", { isDefault: true }).action(async (options: OrgOptions) =>
    print(options, await apiFromEnvironment().listConnections({ org: options.org }), ({ items }) =>
      table(items, {
        name: ({ name }) => name,
        kind: ({ connection }) => connection.kind,
        enabled: ({ connection }) => connection.enabled,
        auth: ({ connection }) => connection.auth?.kind,
        url: ({ connection }) => connection.url,
      }),
    ),
  );

  orgCommand(connections, "test <name>", "try a connection stage by stage; exits with 1 if a stage fails").action(
    async (name: string, options: OrgOptions) => {
      const test = await apiFromEnvironment().testConnection({ org: options.org, name });
      print(options, test, renderTest);
      if (!test.ok) process.exitCode = exitCodes.failed;
    },
  );

  orgCommand(connections, "health <name>", "a connection's credential, breakers and use of its limits").action(
    async (name: string, options: OrgOptions) =>
      print(options, await apiFromEnvironment().getConnectionHealth({ org: options.org, name }), renderHealth),
  );

  orgCommand(connections, "authorise <name>", "give a connection consent through OAuth")
    .alias("authorize")
    .action(async (name: string, options: OrgOptions) =>
      print(
        options,
        await apiFromEnvironment().authoriseConnection({ org: options.org, name }),
        ({ url, expiresAt, redirectUri }) =>
          `Open this address in a browser before ${expiresAt}:\n\n${url}\n\nThe client's redirect URI must be ${redirectUri}`,
      ),
    );

  const masterKey = group(program, "master-key", "the key that seals all secrets, for the operator");
  jsonCommand(
    masterKey,
    "reseal",
    "seal every secret under the current master key; exits with 1 if any is left",
  ).action(reseal);
}

const renderTest = ({ stages }: ConnectionTest) =>
  fields(Object.fromEntries(stages.map(({ stage, state, detail }) => [stage, detail ? `${state}: ${detail}` : state])));

function renderHealth({
  state,
  credential,
  openBreakers,
  pausedForMs,
  lastMinute,
  underWay,
}: ConnectionHealth): string {
  return fields({
    state,
    credential: credential && `${credential.detail} (since ${credential.since})`,
    "open breakers": openBreakers.map(({ tool }) => tool ?? "the whole connection"),
    "paused for": pausedForMs && `${Math.ceil(pausedForMs / 1000)} s`,
    "last minute": `${lastMinute.used} of ${lastMinute.limit}`,
    "under way": `${underWay.used} of ${underWay.limit}`,
  });
}

async function reseal(options: JsonOptions): Promise<void> {
  const api = apiFromEnvironment();
  const { nextCursor, ...total } = await api.resealSecrets({});
  for (let cursor = nextCursor; cursor; ) {
    const page = await api.resealSecrets({ cursor });
    if (page.masterKeyId !== total.masterKeyId) {
      throw new CommandError(
        "The invokers disagree about the current master key. Give them the same one.",
        exitCodes.failed,
      );
    }
    total.resealed += page.resealed;
    total.failed.push(...page.failed);
    cursor = page.nextCursor;
  }
  print(options, total, ({ masterKeyId, resealed, failed }) =>
    [
      `Secrets moved to ${masterKeyId}: ${resealed}.`,
      ...failed.map(({ org, connection, detail }) => `Left behind: ${org}/${connection}: ${detail}`),
    ].join("\n"),
  );
  if (total.failed.length > 0) process.exitCode = exitCodes.failed;
}
