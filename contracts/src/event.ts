import { z } from "zod";
import { actor, type ServiceName } from "./actor.ts";
import { jsonObject } from "./json.ts";
import { id, timestamp } from "./names.ts";

/** Something that happened in an organisation. Each becomes one row of its trail. */
export const trailEvent = z.object({
  id,
  at: timestamp,
  org: z.string(),
  type: z.string().describe("A noun and what happened to it, such as mapping.confirmed"),
  actor,
  tool: z.string().optional(),
  connection: z.string().optional(),
  mappingVersionId: id.optional(),
  operationId: id.optional(),
  details: jsonObject.describe("Holds no secret, no provider text and nothing personal"),
  subject: z.string().optional(),
  personal: jsonObject.optional().describe("Erased together with `subject` on request"),
});
export type TrailEvent = z.infer<typeof trailEvent>;

/** It happened now, unless it says otherwise. */
export type NewEvent = Omit<TrailEvent, "id" | "at"> & { at?: string };

/** One outbox row, as it travels through JetStream. */
export type EventBatch = { id: string; service: ServiceName; events: TrailEvent[] };
