import { scheduler } from "node:timers/promises";
import type { Actor, CatalogueFormat, Mapping, MappingVersion } from "@onceward/contracts";
import { checkOrganisation, checkSize } from "../checks/check-organisation.ts";
import { below, type Finding } from "../checks/finding.ts";
import type { KnownListing } from "../drift/listings.ts";
import { type Providers, suspensionOf } from "../drift/suspension.ts";
import { connectionsOf, reachTheSame } from "../mappings/calls.ts";
import { newVersion } from "../mappings/new-version.ts";
import { mappedTools, type Snapshot, type StoredConnection, type Tool } from "../snapshot/snapshot.ts";
import { isSame } from "./diff.ts";

type WantedTool = {
  mapping: Mapping;
  /** Pin what the providers offer now. Nothing else accepts drift. */
  acceptsDrift?: true;
  /** The version that is being brought back. */
  restores?: MappingVersion;
};

/** What someone wants changed. Whatever it does not name stays; `null` removes. */
export type Edit = {
  formats?: CatalogueFormat[] | null;
  connections?: Map<string, StoredConnection | null>;
  listings?: Map<string, KnownListing & { sequence?: number }>;
  tools?: Map<string, WantedTool | null>;
  findings?: Finding[];
};

export type Configuration = Providers & Pick<Snapshot, "formats" | "mcpConnections" | "tools">;
export type Before = Configuration & Pick<Snapshot, "org">;
type Plan = { after: Configuration; findings: Finding[] };

/** What an edit would make of a configuration. Whatever does not change keeps its object. */
export async function plan(before: Before, edit: Edit, actor: Actor, now: string): Promise<Plan> {
  const providers = planProviders(before, edit);
  const findings = [...(edit.findings ?? [])];
  const tools = new Map(before.tools);
  const changed = new Set<string>();
  const wantedTools = withStranded(before, edit, providers);
  const leaving = mappedTools(before).filter(({ version }) => wantedTools.get(version.tool) === null);
  for (const { version } of leaving) tools.set(version.tool, { version, mapped: false });
  const arriving = [...wantedTools].filter(([name, wanted]) => wanted && !before.tools.get(name)?.mapped);
  const counts = { connections: providers.connections.size, tools: mappedTools({ tools }).length + arriving.length };
  const excesses = [...checkSize(counts)];
  if (excesses.length > 0) return { after: before, findings: excesses };
  const leavingSuspended = leaving.filter(({ version }) => suspensionOf(version, providers, undefined, now));

  for (const [name, wanted] of wantedTools) {
    const current = before.tools.get(name);
    if (!wanted || isAsWanted(current, wanted, before, providers)) continue;
    const inherited = inheritedBy(wanted, current, leavingSuspended);
    const request = { org: before.org, tool: name, mapping: wanted.mapping, inherited, previous: current?.version };
    const { version, findings: found } = newVersion({ ...request, actor, now }, providers);
    findings.push(...below(["tools", name], found));
    if (version) tools.set(name, { version, mapped: true, suspension: current?.suspension });
    else tools.delete(name);
    changed.add(name);
    // Checking thousands of mappings must not hold up other organisations' calls.
    await scheduler.yield();
  }

  const providersChanged = edit.connections?.size || edit.listings?.size;
  for (const [name, tool] of tools) {
    if (!tool.mapped || !(providersChanged || changed.has(name))) continue;
    const suspension = suspensionOf(tool.version, providers, tool.suspension, now);
    if (suspension !== tool.suspension) tools.set(name, { ...tool, suspension });
  }

  const formats = edit.formats === undefined ? before.formats : (edit.formats ?? undefined);
  const after = { ...providers, tools, formats, mcpConnections: before.mcpConnections };
  // A listing is a fact, which no check may refuse.
  if (edit.tools || edit.connections) findings.push(...checkOrganisation(after, changed));
  return { after, findings };
}

function planProviders(before: Before, edit: Edit): Providers {
  const connections = new Map(before.connections);
  const listings = new Map(before.listings);
  const sourceOf = (connection?: StoredConnection | null) =>
    connection && [connection.config.kind, connection.config.url, connection.config.openapi !== undefined];
  for (const [name, connection] of edit.connections ?? []) {
    if (!isSame(sourceOf(connections.get(name)), sourceOf(connection))) listings.delete(name);
    if (connection) connections.set(name, connection);
    else connections.delete(name);
  }
  for (const [name, listing] of edit.listings ?? []) {
    if (listing.digest !== listings.get(name)?.digest) listings.set(name, listing);
  }
  return { connections, listings };
}

/** A tool whose connection goes, or becomes another kind, has to be checked again even if the edit does not name it. */
function withStranded(before: Before, edit: Edit, providers: Providers): Map<string, WantedTool | null> {
  const stranded = mappedTools(before)
    .filter(({ version }) => edit.connections && isStranded(version.mapping, before, providers))
    .map(({ version: { tool, mapping } }) => [tool, { mapping }] as const);
  return new Map([...stranded, ...(edit.tools ?? [])]);
}

function isStranded(mapping: Mapping, before: Providers, after: Providers): boolean {
  const kindIn = ({ connections }: Providers, name: string) => connections.get(name)?.config.kind;
  return connectionsOf(mapping).some((name) => kindIn(before, name) !== kindIn(after, name));
}

function isAsWanted(current: Tool | undefined, wanted: WantedTool, before: Providers, after: Providers): boolean {
  if (!current?.mapped || wanted.acceptsDrift || isStranded(wanted.mapping, before, after)) return false;
  // Lookups run in the order in which they are written.
  const comparable = (mapping: Mapping) => [mapping, Object.keys(mapping.lookups ?? {})];
  return isSame(comparable(current.version.mapping), comparable(wanted.mapping));
}

/** A tool that arrives as a suspended one leaves may be that one under another name, so it takes over its pins. */
function inheritedBy(wanted: WantedTool, current: Tool | undefined, leaving: Tool[]): MappingVersion[] {
  if (wanted.acceptsDrift) return [];
  const isRenamed = ({ version }: Tool) => reachTheSame(version.mapping, wanted.mapping);
  const predecessors = current?.mapped ? [current] : leaving.filter(isRenamed);
  return [...predecessors.map(({ version }) => version), ...(wanted.restores ? [wanted.restores] : [])];
}
