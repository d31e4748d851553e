import { type Config, type Listing, Problem } from "@onceward/contracts";
import { newId } from "@onceward/runtime";
import { sql } from "kysely";
import { connectionRow } from "../configuration/save.ts";
import { type KnownListing, toKnownListing } from "../drift/listings.ts";
import type { StoredConnection } from "../snapshot/snapshot.ts";
import type { Store } from "../tables.ts";

// A draft is a connection version that never becomes current. Discovery lists through it, so that a configuration can
// be checked against the provider's tools before any of it is stored.

const maxDraftsPerOrganisation = 200;

export async function saveDraft({ db }: Store, connection: StoredConnection): Promise<string> {
  const { drafts } = await db
    .selectFrom("connection_versions")
    .select(sql<number>`count(*)::int`.as("drafts"))
    .where("org", "=", connection.org)
    .where("draft_until", "is not", null)
    .executeTakeFirstOrThrow();
  if (drafts >= maxDraftsPerOrganisation) {
    throw new Problem(429, "too_many_drafts", `${drafts} drafts are waiting. Each expires after 30 minutes.`);
  }
  const id = newId();
  await db
    .insertInto("connection_versions")
    .values({ ...connectionRow(connection), id, draft_until: sql`now() + interval '30 minutes'` })
    .execute();
  return id;
}

export async function saveDraftListing({ db }: Store, draft: string, { org, connection, tools, setAside }: Listing) {
  const { numUpdatedRows } = await db
    .updateTable("connection_versions")
    .set({ draft_listing: JSON.stringify({ tools, setAside }) })
    .where((where) => where.and({ id: draft, org, name: connection }))
    .where("draft_until", "is not", null)
    .executeTakeFirst();
  if (!numUpdatedRows) throw unknownDraft();
}

/** Uses up the drafts, and returns what was discovered through them, by connection. */
export async function takeDraftListings({ db }: Store, { org, connections }: Config, ids: string[]) {
  const listings = new Map<string, KnownListing>();
  if (ids.length === 0) return listings;
  const drafts = await db
    .deleteFrom("connection_versions")
    .where("org", "=", org)
    .where("id", "in", ids)
    .where("draft_until", "is not", null)
    .returning(["name", "config", "draft_listing"])
    .execute();
  if (drafts.length < new Set(ids).size) throw unknownDraft();
  for (const { name, config, draft_listing } of drafts) {
    if (connections[name]?.url !== config.url) {
      throw Problem.invalid([{ path: ["drafts"], message: `The draft of ${name} is not for this configuration` }]);
    }
    if (draft_listing) listings.set(name, toKnownListing(draft_listing));
  }
  return listings;
}

export async function expireDraftsOnce({ db }: Store): Promise<void> {
  await db.deleteFrom("connection_versions").where("draft_until", "<", sql<Date>`now()`).execute();
}

const unknownDraft = () => new Problem(404, "not_found", "There is no such draft. Each can be applied once.");
