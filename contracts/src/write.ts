import { z } from "zod";
import { duration } from "./duration.ts";
import { identifier } from "./names.ts";
import { fieldPath } from "./output.ts";
import { expression, remoteCall } from "./remote-call.ts";

export const sentence = z.string().min(1).max(500);

export const readBack = remoteCall.extend({
  applied: expression.describe("Holds when this very operation took effect"),
  failed: expression.optional().describe("Holds when the provider has refused it for good"),
  pending: expression.optional(),
  absent: expression.optional().describe("Holds when the provider shows no trace of it"),
  complete: expression.optional().describe("Holds when the answer is not one page of several"),
  absentIsFinalAfter: duration.optional().describe("How long a request can still be travelling inside the provider"),
  data: expression.optional().describe("The part of `result` that stands in for the reply that was lost"),
});
export type ReadBack = z.infer<typeof readBack>;

/** How to tell what became of one request. */
export const proof = z.strictObject({
  success: expression.optional(),
  failure: z
    .array(z.strictObject({ when: expression, reason: identifier, say: sentence.optional() }))
    .optional()
    .describe("Refusals that prove that nothing changed"),
  pending: expression.optional(),
  pendingFor: duration.optional().describe("How long it may stay accepted before a case opens; 15m if left out"),
  items: z
    .strictObject({ each: expression, id: expression, success: expression, failure: expression.optional() })
    .optional()
    .describe("For a reply that reports on several items; each is `item`"),
  keep: z.array(fieldPath).optional().describe("Fields of the reply to store, for the read-back and later steps"),
  reference: expression.optional().describe("The provider's own id for the action, by which its events name it"),
  events: z.strictObject({ applied: expression.optional(), failed: expression.optional() }).optional(),
  idempotencyKey: z
    .union([
      z.strictObject({ argument: z.string() }),
      z.strictObject({ meta: z.string() }),
      z.strictObject({ header: z.string() }),
    ])
    .optional()
    .describe("Where the provider takes its idempotency key"),
  providerDedupes: duration.optional().describe("How long the provider honours that key"),
  readBack: readBack.optional(),
});
export type Proof = z.infer<typeof proof>;

const effect = z.enum(["adds", "sets_state"]);

const compensation = remoteCall.extend({
  ...proof.shape,
  effect: effect.optional().describe("With sets_state, its read-back may test the final state alone"),
});

export const writeStep = compensation.extend({ name: identifier, compensate: compensation.optional() });
export type WriteStep = z.infer<typeof writeStep>;

export const spendingCap = z.strictObject({
  name: identifier.optional().describe("Tools whose caps have one name share it; defaults to the remote tool"),
  amount: expression,
  max: z.number().positive(),
  per: z.enum(["subject", "organisation"]).default("subject"),
  window: duration.default("24h"),
  say: sentence.optional(),
});
export type SpendingCap = z.infer<typeof spendingCap>;

export const write = proof.extend({
  identity: z.array(expression).describe("What makes two calls the same action: argument names or expressions"),
  resource: expression.optional().describe("What it changes; shared by all tools of the connection"),
  window: duration.default("24h").describe("How long a success answers a repeated call"),
  effect: effect.default("adds"),
  caps: z.array(spendingCap).max(8).optional(),
  compensate: compensation.optional(),
  steps: z.array(writeStep).min(1).max(10).optional(),
});
export type Write = z.infer<typeof write>;
