import { z } from "zod";
import { actor } from "./actor.ts";
import type { SealedSecret, SecretBinding } from "./credential.ts";
import { id, timestamp } from "./names.ts";

export const alertKind = z.enum(["ageing_case", "drift", "failing_credential", "open_breaker"]);
export type AlertKind = z.infer<typeof alertKind>;

/** Everything of one kind that happened on one connection since the last alert about it. */
export const alert = z.object({
  id,
  kind: alertKind,
  connection: z.string(),
  count: z.int(),
  tools: z.array(z.string()).describe("Up to ten of the tools concerned"),
  raisedAt: timestamp,
  state: z.enum(["waiting", "sent", "given_up", "no_destination"]),
  attempts: z.int(),
  failure: z.string().optional().describe("Why the last attempt failed"),
});
export type Alert = z.infer<typeof alert>;

/** A destination as people may see it. Its URL is a secret: with Slack, it is the only credential. */
export const alertDestination = z.object({
  origin: z.string(),
  ageingAfter: z.string(),
  changedBy: actor,
  changedAt: timestamp,
});
export type AlertDestination = z.infer<typeof alertDestination>;

export const defaultAgeingAfter = "15m";

export const alertDelivery = z.object({
  outcome: z.enum(["sent", "failed", "no_destination"]),
  failure: z.string().optional(),
});
export type AlertDelivery = z.infer<typeof alertDelivery>;

export type SealedAlertDestination = { origin: string; url: SealedSecret; signingSecret: SealedSecret };

/** No connection can have this name, so neither kind of secret opens in place of the other. */
export const alertBinding = (org: string, origin: string): SecretBinding => ({ org, connection: ":alerts", origin });
