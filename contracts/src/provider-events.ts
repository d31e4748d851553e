import { z } from "zod";
import { secret } from "./credential.ts";
import { expression } from "./remote-call.ts";

/** Its expressions see `http.headers`, `http.body` as text, and `event`, none of which is trusted yet. */
const hmac = z.strictObject({
  kind: z.literal("hmac"),
  secret,
  secretEncoding: z.enum(["utf8", "hex", "base64"]).default("utf8"),
  algorithm: z.enum(["sha1", "sha256", "sha512"]).default("sha256"),
  encoding: z.enum(["hex", "base64"]).default("hex").describe("Of the signature"),
  signature: expression.describe("The signature, or a list of which one must be right"),
  signed: expression.optional().describe("The text that was signed; the raw body if left out"),
  signedFields: z
    .array(z.string().min(1))
    .min(1)
    .optional()
    .describe("Instead of `signed`: paths in each event, whose values are joined by colons"),
  timestamp: expression.optional().describe("The signed time of sending, in Unix seconds; at most 5 minutes off"),
});
export type HmacVerification = z.infer<typeof hmac>;

/** How a connection's provider signs its events, and how each names the operation it is about. */
export const providerEvents = z
  .strictObject({
    verify: z.discriminatedUnion("kind", [
      z.strictObject({ kind: z.literal("standard_webhooks"), secret }),
      hmac.refine(({ signed, signedFields }) => !(signed && signedFields), "Give `signed` or `signedFields`, not both"),
      z.strictObject({ kind: z.literal("basic"), username: z.string().min(1), password: secret }),
    ]),
    each: expression.optional().describe("The list of events in a body that holds several; the body is `event`"),
    id: expression.optional().describe("What a redelivery has in common with the original; by default, all of it"),
    operation: expression.optional().describe("The id of the operation that `event` is about"),
    reference: expression.optional().describe("The provider's own id for the action, as in `write.reference`"),
    reply: z.string().max(256).default("").describe("The body of the acknowledgement"),
  })
  .refine(({ operation, reference }) => operation || reference, "Give `operation`, `reference` or both");
export type ProviderEvents = z.infer<typeof providerEvents>;
