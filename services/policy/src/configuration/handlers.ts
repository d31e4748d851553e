import type { Config } from "@onceward/contracts";
import type { Handlers } from "@onceward/runtime";
import { takeDraftListings } from "../connections/drafts.ts";
import type { Policy } from "../policy.ts";
import { mappedTools, type Snapshot } from "../snapshot/snapshot.ts";
import { changeConfiguration } from "./change.ts";
import type { Edit } from "./plan.ts";

/** An organisation's configuration as one document. */
export function configurationHandlers(policy: Policy): Handlers {
  /** The edit that leaves the organisation with this configuration and nothing else. */
  async function replaceWith(snapshot: Snapshot, config: Config): Promise<Edit> {
    const removals = (names: Iterable<string>) => [...names].map((name) => [name, null] as const);
    const sealed = await Promise.all(
      Object.entries(config.connections).map(([name, connection]) => policy.sealConnection(snapshot, name, connection)),
    );
    return {
      formats: config.formats ?? null,
      connections: new Map([
        ...removals(snapshot.connections.keys()),
        ...sealed.map(({ connection }) => [connection.name, connection] as const),
      ]),
      tools: new Map([
        ...removals(snapshot.tools.keys()),
        ...Object.entries(config.tools).map(([name, mapping]) => [name, { mapping }] as const),
      ]),
      findings: sealed.flatMap(({ findings }) => findings),
    };
  }

  return {
    async applyConfig({ drafts, dryRun, ...config }, { actor }) {
      const listings = await takeDraftListings(policy.store, config, drafts);
      const edit = async (snapshot: Snapshot) => ({ ...(await replaceWith(snapshot, config)), listings });
      return changeConfiguration(policy, { org: config.org, actor, edit, creates: true, dryRun });
    },

    async exportConfig({ org }) {
      const snapshot = await policy.snapshots.of(org);
      return {
        org,
        formats: snapshot.formats,
        connections: Object.fromEntries([...snapshot.connections].map(([name, { config }]) => [name, config])),
        tools: Object.fromEntries(mappedTools(snapshot).map(({ version }) => [version.tool, version.mapping])),
      };
    },
  };
}
