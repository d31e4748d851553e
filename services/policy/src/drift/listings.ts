import type { Definition, Tier } from "@onceward/contracts";
import { digestJson } from "@onceward/json";
import { LRUCache } from "lru-cache";
import type { Snapshot } from "../snapshot/snapshot.ts";
import type { ListingContent, Store } from "../tables.ts";

/** What a connection's server offered when it was last asked. */
export type KnownListing = {
  digest: string;
  content: ListingContent;
  tools: Map<string, { definition: Definition; proposedTier: Tier }>;
};

export function toKnownListing({ tools, setAside }: ListingContent, digest?: string): KnownListing {
  const byName = new Map(tools.map((tool) => [tool.definition.name, tool]));
  // Servers may list in any order.
  digest ??= digestJson([Object.fromEntries(byName), setAside.map(({ name }) => name).sort()]);
  return { digest, content: { tools, setAside }, tools: byName };
}

export type ListingReader = (snapshot: Snapshot) => Promise<Map<string, KnownListing>>;

/** Only changes of configuration need listings, so they stay out of the snapshot that decisions use. */
export function openListingReader({ db }: Store): ListingReader {
  const byDigest = new LRUCache<string, KnownListing>({
    maxSize: 20_000,
    sizeCalculation: ({ tools }) => tools.size + 1,
    ttl: 60_000,
    ttlAutopurge: true,
  });

  async function read(org: string, connection: string): Promise<KnownListing | undefined> {
    const row = await db
      .selectFrom("listings")
      .select(["digest", "content"])
      .where("org", "=", org)
      .where("connection", "=", connection)
      .executeTakeFirst();
    const listing = row && toKnownListing(row.content, row.digest);
    if (listing) byDigest.set(listing.digest, listing);
    return listing;
  }

  return async ({ org, listings }) => {
    const known = new Map<string, KnownListing>();
    for (const [connection, digest] of listings) {
      const listing = byDigest.get(digest) ?? (await read(org, connection));
      if (listing) known.set(connection, listing);
    }
    return known;
  };
}
