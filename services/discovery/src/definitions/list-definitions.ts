import { type OutputOf, type ParsedInputOf, text } from "@onceward/contracts";
import { decodeCursor, toPage } from "@onceward/runtime";
import { z } from "zod";
import type { Discovery, Place } from "../tables.ts";

export async function listDiscoveredTools(
  discovery: Discovery,
  { org, name, cursor, limit }: ParsedInputOf<"listDiscoveredTools">,
): Promise<OutputOf<"listDiscoveredTools">> {
  // Answers 404 for a connection that was removed, whose definitions are kept.
  await discovery.bus.request("getCurrentConnection", { org, name });
  const place = { org, connection: name };
  const rows = await discovery.db
    .selectFrom("tools")
    .select(["name", "definition", "proposal", "changed_at"])
    .where((where) => where.and(place))
    .where("name", ">", decodeCursor(cursor, text(256)) ?? "")
    .orderBy("name")
    .limit(limit + 1)
    .execute();
  const { items, nextCursor } = toPage(rows, limit, (row) => row.name);
  return {
    items: items.map(({ definition, proposal, changed_at }) => ({
      ...JSON.parse(definition),
      proposal: JSON.parse(proposal),
      changedAt: changed_at.toISOString(),
    })),
    nextCursor,
    ...(await standingOf(discovery, place)),
  };
}

async function standingOf({ db }: Discovery, place: Place) {
  const [listing, failure] = await Promise.all([
    db
      .selectFrom("listings")
      .selectAll()
      .where((where) => where.and(place))
      .executeTakeFirst(),
    db
      .selectFrom("failures")
      .selectAll()
      .where((where) => where.and(place))
      .executeTakeFirst(),
  ]);
  const isFailing = failure && Number(failure.sequence) >= Number(listing?.sequence ?? 0);
  return {
    setAside: JSON.parse(listing?.set_aside ?? "[]"),
    listedAt: listing?.listed_at.toISOString(),
    failure: isFailing ? { at: failure.at.toISOString(), detail: failure.detail } : undefined,
  };
}

export async function listDefinitionHistory(
  { db }: Discovery,
  { org, name, remote, cursor, limit }: ParsedInputOf<"listDefinitionHistory">,
): Promise<OutputOf<"listDefinitionHistory">> {
  const rows = await db
    .selectFrom("history")
    .selectAll()
    .where((where) => where.and({ org, connection: name, ...(remote && { name: remote }) }))
    .where("id", "<", String(decodeCursor(cursor, z.int()) ?? Number.MAX_SAFE_INTEGER))
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  const { items, nextCursor } = toPage(rows, limit, (row) => Number(row.id));
  return {
    items: items.map(({ name, change, at, definition }) => ({
      remote: name,
      change,
      at: at.toISOString(),
      definition: definition === null ? undefined : JSON.parse(definition),
    })),
    nextCursor,
  };
}
