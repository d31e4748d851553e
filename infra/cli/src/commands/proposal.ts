import { writeFile } from "node:fs/promises";
import { eachItem } from "@onceward/client";
import type { OutputOf } from "@onceward/contracts";
import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { type Draft, draftConfig } from "../draft-mapping.ts";
import { CommandError, exitCodes } from "../exit.ts";
import { group, type OrgOptions, orgCommand } from "../options.ts";
import { print } from "../output.ts";

type ProposeOptions = OrgOptions & { connection?: string; out?: string };
type Config = OutputOf<"exportConfig">;

export function addProposalCommands(program: Command): void {
  orgCommand(
    group(program, "tools", "the tools that the model may be offered"),
    "propose [remote...]",
    "write a draft configuration that maps the named remote tools, or all that are unmapped",
  )
    .option("--connection <name>", "only the tools of this connection")
    .option("--out <file>", "write to this new file instead of standard output")
    .action(propose);
}

async function propose(remotes: string[], options: ProposeOptions): Promise<void> {
  const config = await apiFromEnvironment().exportConfig({ org: options.org });
  const discovered = await discoveredTools(
    options.org,
    options.connection ? [options.connection] : Object.keys(config.connections),
  );
  const missing = remotes.find((remote) => !discovered.some(({ tool }) => tool.name === remote));
  if (missing) throw new CommandError(`No tool named ${missing} has been discovered.`, exitCodes.notFound);

  const mapped = new Set(Object.values(config.tools).map(({ connection, remote }) => `${connection} ${remote}`));
  const wanted = discovered.filter(({ connection, tool }) =>
    remotes.length > 0 ? remotes.includes(tool.name) : !mapped.has(`${connection} ${tool.name}`),
  );
  const drafts = withFreeNames(wanted, config);
  if (options.out) {
    await writeFile(options.out, draftConfig(config, drafts), { flag: "wx" });
    console.error(`Proposed ${drafts.length} tools. Fill in each TODO, then run: onceward apply -f ${options.out}`);
  } else if (options.json) {
    const items = drafts.map(({ name, connection, tool }) => ({
      connection,
      remote: tool.name,
      ...tool.proposal,
      name,
    }));
    print(options, { items }, String);
  } else process.stdout.write(draftConfig(config, drafts));
}

async function discoveredTools(org: string, connections: string[]): Promise<Draft[]> {
  const api = apiFromEnvironment();
  const found: Draft[] = [];
  for (const connection of connections) {
    for await (const tool of eachItem((cursor) => api.listDiscoveredTools({ org, name: connection, cursor }))) {
      found.push({ name: tool.proposal.name, connection, tool });
    }
  }
  return found;
}

/** A proposed name is unique within its connection, but another connection or an existing mapping may have it. */
function withFreeNames(drafts: Draft[], { tools }: Config): Draft[] {
  const taken = new Set(Object.keys(tools));
  return drafts.map((draft) => {
    let name = draft.name;
    for (let number = 2; taken.has(name); number++) name = `${draft.name.slice(0, 60)}_${number}`;
    taken.add(name);
    return { ...draft, name };
  });
}
