import { z } from "zod";
import type { Actor } from "./actor.ts";
import type { Definition } from "./definition.ts";
import { duration } from "./duration.ts";
import { type JsonObject, jsonObject } from "./json.ts";
import { connectionName, identifier } from "./names.ts";
import { narrowing } from "./narrowing.ts";
import { fieldPath, output } from "./output.ts";
import { expression, remoteCall, templates } from "./remote-call.ts";
import { type Tier, tier } from "./tier.ts";
import { sentence, write } from "./write.ts";

export const lookup = remoteCall.extend({ fields: z.array(fieldPath).min(1) });
export type Lookup = z.infer<typeof lookup>;

export const mapping = remoteCall.extend({
  connection: connectionName,
  tier,
  description: z.string().min(1).max(1024).optional(),
  input: jsonObject.optional().describe("The model's schema, where `arguments`, `request` or steps build the call"),
  narrow: z.record(z.string(), narrowing).optional().describe("By the remote argument's path"),
  bind: templates.optional().describe("By the remote argument's path. Hidden from the model, set by the server"),
  access: z.enum(["public", "anonymous"]).optional(),
  roles: z.array(z.string()).min(1).optional().describe("The subject needs one of them"),
  lookups: z.record(identifier, lookup).optional(),
  owns: expression.optional(),
  rules: z
    .array(z.strictObject({ deny: expression, reason: identifier.optional(), say: sentence.optional() }))
    .max(100)
    .optional(),
  confirmWithin: duration.optional().describe("How long the subject's confirmation token lasts; 10m if left out"),
  approveWithin: duration.optional().describe("How long staff have to approve; 24h if left out"),
  timeout: duration.default("10s"),
  rateLimit: z
    .strictObject({
      perMinute: z.int().positive().default(30),
      perSubjectPerMinute: z.int().positive().default(10),
    })
    .prefault({}),
  output,
  write: write.optional(),
});
export type Mapping = z.infer<typeof mapping>;

/** A mapping as an administrator confirmed it. It never changes, so it is cached by id. */
export type MappingVersion = {
  id: string;
  org: string;
  tool: string;
  version: number;
  mapping: Mapping;
  /** The schema that the model's arguments must meet. */
  inputSchema: JsonObject;
  /** Every remote tool that the mapping calls, as it was then: by connection, then by name. */
  pinned: Record<string, Record<string, Definition>>;
  /** The origin of each connection that the mapping uses, as it was then. */
  origins: Record<string, string>;
  proposedTier?: Tier;
  confirmedBy: Actor;
  confirmedAt: string;
};
