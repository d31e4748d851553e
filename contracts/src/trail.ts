import { z } from "zod";
import { trailEvent } from "./event.ts";
import { timestamp } from "./names.ts";

/** An event in its place in an organisation's trail. */
export const trailRow = trailEvent.extend({
  seq: z.int(),
  erased: z.boolean().describe("True when `subject` and `personal` were erased on request"),
});
export type TrailRow = z.infer<typeof trailRow>;

export const trailFormat = "onceward.trail.v1";

const hash = z.string().regex(/^[0-9a-f]{64}$/);
const signedPosition = { org: z.string(), seq: z.int(), hash, at: timestamp, signature: z.string() };

/** Onceward's signed word that the trail had reached this row, with this hash. */
export const checkpoint = z.object({ kind: z.literal("checkpoint"), ...signedPosition });
export type Checkpoint = z.infer<typeof checkpoint>;

/** Signed differently from a checkpoint, so that an export cut short at a checkpoint does not pass for whole. */
export const trailEnd = z.object({ kind: z.literal("end"), ...signedPosition });
export type TrailEnd = z.infer<typeof trailEnd>;

const rowEntry = z.object({
  kind: z.literal("row"),
  seq: z.int(),
  event: z.string().describe("JSON text, exactly as it was hashed"),
  hash,
  personal: z.string().optional().describe("JSON text, whose SHA-256 is the event's `personalDigest`"),
  erasure: z.string().optional().describe("The signature that stands in for erased personal data"),
});
export type RowEntry = z.infer<typeof rowEntry>;

/** Rows that retention removed, and the hashes on either side of them. */
export const trailGap = z.object({
  kind: z.literal("gap"),
  org: z.string(),
  first: z.int(),
  last: z.int(),
  previous: hash,
  hash,
  newestAt: timestamp.describe("The time of the newest row that was removed"),
  signature: z.string(),
});
export type Gap = z.infer<typeof trailGap>;

/** One line of an export. */
export const trailEntry = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("header"), format: z.literal(trailFormat), org: z.string() }),
  rowEntry,
  trailGap,
  checkpoint,
  trailEnd,
]);
export type TrailEntry = z.infer<typeof trailEntry>;

export const trailFault = z.object({
  seq: z.int(),
  code: z.enum(["edited", "missing", "misplaced", "personal_data", "rewritten", "signature", "truncated", "broken"]),
  detail: z.string(),
});
export type TrailFault = z.infer<typeof trailFault>;

export const verification = z.object({
  state: z.enum(["intact", "tampered", "unfinished"]),
  rows: z.int().describe("Rows checked so far"),
  erased: z.int().describe("Those of them whose personal data was erased"),
  removed: z.int().describe("Rows that retention removed"),
  faultCount: z.int(),
  faults: z.array(trailFault).describe("The first ten"),
  signedAt: timestamp.optional().describe("When the end of the trail was signed"),
});
export type Verification = z.infer<typeof verification>;
