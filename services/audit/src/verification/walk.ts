import { type OutputOf, type TrailEntry, trailEnd, trailFormat, verification } from "@onceward/contracts";
import { decodeCursor, encodeCursor } from "@onceward/runtime";
import { z } from "zod";
import type { Trail } from "../trail.ts";
import { readHead, signPosition } from "./checkpoints.ts";
import { readEntries } from "./read-stretch.ts";
import { createVerifier, startOf, toVerification } from "./verifier.ts";

/** The end is fixed when a walk starts, so that it finishes however fast the trail grows. */
const walkShape = z.object({ after: z.int().min(0), upTo: z.int(), end: trailEnd.optional() });
type Walk = z.infer<typeof walkShape>;

const verifyingShape = z.object({
  walk: walkShape,
  progress: verification.omit({ state: true }).extend({ org: z.string(), seq: z.int(), hash: z.string() }),
});

const verifyBudgetMs = 3000;

async function startWalk(trail: Trail, org: string): Promise<Walk> {
  const head = await readHead(trail, org);
  const { latest } = await trail.db
    .selectFrom("checkpoints")
    .select(({ fn }) => fn.max("seq").as("latest"))
    .where("org", "=", org)
    .executeTakeFirstOrThrow();
  // A checkpoint beyond the head is either newer than the head that was read, or proof that rows were cut off.
  const current = Number(latest) > head.seq ? await readHead(trail, org) : head;
  const end = current.fault ? undefined : signPosition(trail.keyring, "end", current);
  return { after: 0, upTo: Math.max(current.seq, Number(latest)), end };
}

async function step({ db }: Trail, org: string, walk: Walk): Promise<{ entries: TrailEntry[]; next?: Walk }> {
  const { entries, through } = await readEntries(db, org, walk.after, walk.upTo);
  if (walk.after === 0) entries.unshift({ kind: "header", format: trailFormat, org });
  if (through < walk.upTo) return { entries, next: { ...walk, after: through } };
  return { entries: walk.end ? [...entries, walk.end] : entries };
}

export async function exportTrail(trail: Trail, org: string, cursor?: string): Promise<OutputOf<"exportTrail">> {
  const { entries, next } = await step(trail, org, decodeCursor(cursor, walkShape) ?? (await startWalk(trail, org)));
  return { items: entries, nextCursor: next && encodeCursor(next) };
}

export async function verifyTrail(trail: Trail, org: string, cursor?: string): Promise<OutputOf<"verifyTrail">> {
  const pauseAt = performance.now() + verifyBudgetMs;
  const resumed = decodeCursor(cursor, verifyingShape);
  const verifier = createVerifier(trail.keyring.publicKeys, resumed?.progress ?? startOf(org));
  let walk = resumed?.walk ?? (await startWalk(trail, org));
  do {
    const { entries, next } = await step(trail, org, walk);
    for (const entry of entries) verifier.check(entry);
    if (!next) return { ...verifier.finish(), of: walk.upTo };
    walk = next;
  } while (performance.now() < pauseAt);

  const { progress } = verifier;
  const state = progress.faultCount > 0 ? "tampered" : "unfinished";
  return { ...toVerification(progress, state), of: walk.upTo, nextCursor: encodeCursor({ walk, progress }) };
}
