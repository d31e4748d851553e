import { type Api, eachItem } from "@onceward/client";
import type { InputOf } from "@onceward/contracts";

export type Facts = Awaited<ReturnType<typeof gather>>;

export const dayMs = 86_400_000;

async function collect<Item>(
  items: AsyncIterable<Item>,
  wanted: (item: Item) => boolean = () => true,
): Promise<Item[]> {
  const collected: Item[] = [];
  for await (const item of items) {
    if (!wanted(item)) break;
    collected.push(item);
  }
  return collected;
}

/** Everything that the review looks at, for the last `days`, through the public API. */
export async function gather(api: Api, org: string, days: number) {
  const now = Date.now();
  const ago = (count: number) => new Date(now - count * dayMs).toISOString();
  const from = ago(days);
  const limit = 500;
  const latest = async (search: Omit<InputOf<"searchTrail">, "org">) =>
    (await eachItem((cursor) => api.searchTrail({ org, ...search, cursor, limit: 1 })).next()).value;

  const [unresolved, mismatches, drift, mappings, keys, { items: connections }, recent, earlier] = await Promise.all([
    collect(eachItem((cursor) => api.listOperations({ org, unresolved: true, cursor, limit }))),
    collect(
      eachItem((cursor) => api.listMismatches({ org, cursor, limit })),
      (claim) => (claim.overturnedAt ?? claim.claimedAt) >= from,
    ),
    collect(eachItem((cursor) => api.listDrift({ org, cursor, limit }))),
    collect(eachItem((cursor) => api.listMappings({ org, cursor, limit }))),
    collect(eachItem((cursor) => api.listKeys({ org, cursor, limit }))),
    api.listConnections({ org }),
    api.getToolStatistics({ org, from }),
    api.getToolStatistics({ org, from: ago(2 * days), to: from }),
  ]);

  const credentials = [];
  for (const { name, connection, tools, changedAt } of connections) {
    const change = await latest({ type: "credential.changed", connection: name });
    // Retention may have removed the row, and then the secret is at least as old as the connection's last change.
    const hasSecret = JSON.stringify(connection).includes('{"sealed":true}');
    credentials.push({ name, connection, tools, setAt: hasSecret ? (change?.at ?? changedAt) : undefined });
  }

  const activeKeys = [];
  for (const key of keys.filter(({ state }) => state === "active")) {
    const isBroad = key.roles.length > 1;
    const called = !isBroad || (await latest({ actor: key.id, type: "call.answered", from }));
    const changed = !isBroad || (await latest({ actor: key.id, changesOnly: true, from }));
    activeKeys.push({ ...key, called: Boolean(called), changed: Boolean(changed) });
  }

  return {
    now,
    from,
    unresolved,
    mismatches,
    drift,
    mappings,
    keys: activeKeys,
    credentials,
    recent: recent.tools,
    earlier: earlier.tools,
  };
}
