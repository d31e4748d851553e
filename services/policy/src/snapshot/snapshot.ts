import type { CatalogueFormat, ConnectionVersion, MappingVersion, Pause, Suspension } from "@onceward/contracts";
import type { UsedRule } from "../decisions/identity-rule.ts";

export type StoredConnection = ConnectionVersion & {
  /** By the secret's path. They tell whether a secret that is supplied again is the same one. */
  secretDigests: Record<string, string>;
  changedAt: string;
};

export type Tool = { version: MappingVersion; mapped: boolean; suspension?: Suspension };

/** An organisation's configuration at one revision. Nothing in it is ever changed. */
export type Snapshot = {
  org: string;
  revision: number;
  mcpConnections: number;
  formats?: CatalogueFormat[];
  connections: Map<string, StoredConnection>;
  /** By connection, the digest of its latest listing. */
  listings: Map<string, string>;
  /** Also those that are no longer mapped. */
  tools: Map<string, Tool>;
  pauses: Pause[];
  /** Each way in which a write has ever been identified, under every target that it reaches. */
  identities: Map<string, UsedRule[]>;
};

const unborn = -1;

/** An organisation that does not exist has nothing mapped, and is created by its first change. */
export const emptySnapshot = (org: string): Snapshot => ({
  org,
  revision: unborn,
  mcpConnections: 1,
  connections: new Map(),
  listings: new Map(),
  tools: new Map(),
  pauses: [],
  identities: new Map(),
});

export const exists = ({ revision }: Snapshot) => revision !== unborn;

export const mappedTools = ({ tools }: Pick<Snapshot, "tools">) => [...tools.values()].filter(({ mapped }) => mapped);

export const originOf = ({ config }: Pick<ConnectionVersion, "config">) => new URL(config.url).origin;
