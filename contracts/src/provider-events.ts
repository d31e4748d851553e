import { z } from "zod";
import { secret } from "./credential.ts";
import { expression } from "./remote-call.ts";

/** How a connection's provider signs its events, and how each names the operation it is about. */
export const providerEvents = z.strictObject({
  verify: z.discriminatedUnion("kind", [z.strictObject({ kind: z.literal("standard_webhooks"), secret })]),
  operation: expression.optional(),
  reference: expression.optional(),
});
export type ProviderEvents = z.infer<typeof providerEvents>;
