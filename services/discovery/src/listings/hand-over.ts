import { type OutputOf, Problem } from "@onceward/contracts";
import type { Bus } from "@onceward/runtime";
import type { Discovery, Place } from "../tables.ts";
import type { Proposed } from "./source.ts";

type Submission = Proposed & { url: string; sequence: string; draft?: string };

export async function submit(bus: Bus, place: Place, { tools, setAside, sequence, ...origin }: Submission) {
  const { suspended } = await bus.request("submitListing", {
    ...place,
    ...origin,
    sequence: Number(sequence),
    tools: tools.map(({ definition, proposal }) => ({ definition, proposedTier: proposal.tier })),
    setAside,
  });
  return { tools: tools.length, suspended, setAside };
}

/** Gives policy the stored listing, which is the newest whichever run stored it. */
export async function handOver({ db, bus }: Discovery, place: Place): Promise<OutputOf<"discover">> {
  const { listing, rows } = await db
    .transaction()
    .setIsolationLevel("repeatable read")
    .execute(async (trx) => ({
      listing: await trx
        .selectFrom("listings")
        .selectAll()
        .where((where) => where.and(place))
        .executeTakeFirst(),
      rows: await trx
        .selectFrom("tools")
        .select(["definition", "proposal"])
        .where((where) => where.and(place))
        .orderBy("name")
        .execute(),
    }));
  if (!listing) {
    throw Problem.invalid([{ path: ["document"], message: "Send the OpenAPI file's text, as `onceward apply` does" }]);
  }
  const outcome = await submit(bus, place, {
    url: listing.url,
    sequence: listing.sequence,
    tools: rows.map((row) => ({ definition: JSON.parse(row.definition), proposal: JSON.parse(row.proposal) })),
    setAside: JSON.parse(listing.set_aside),
  });
  await db
    .updateTable("listings")
    .set({ handed_over: true })
    .where((where) => where.and({ ...place, sequence: listing.sequence }))
    .execute();
  return outcome;
}
