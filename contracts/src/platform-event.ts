import { z } from "zod";
import { answer, call, writeState } from "./call.ts";
import { id, timestamp } from "./names.ts";
import { operationSummary } from "./operation.ts";
import { issue } from "./problem.ts";

/** A call as it is sent over NATS, where the subject names the organisation. */
export const natsCall = call.extend({
  expiresAt: timestamp.optional().describe("The call is not started after this"),
});
export type NatsCall = z.infer<typeof natsCall>;

/** What a platform may ask over NATS besides calls. */
export const natsRequests = [
  "getCatalogue",
  "getCatalogueFor",
  "getOperation",
  "listOperations",
  "cancelOperation",
  "claimOutcome",
  "listEvents",
] as const;
export type NatsRequestName = (typeof natsRequests)[number];

const cloudEvent = <Type extends string, Data extends z.ZodType>(type: Type, data: Data) =>
  z.object({
    specversion: z.literal("1.0"),
    id: z.string(),
    source: z.string().describe("/v1/orgs/{org}"),
    type: z.literal(type),
    subject: z.string().optional().describe("The operation's id"),
    time: timestamp,
    sequence: z.string().describe("Rises by one with each event of the organisation. Pass it as `after` to resume"),
    datacontenttype: z.literal("application/json"),
    data,
  });

const queued = {
  queueSequence: z.int().describe("The `seq` that JetStream acknowledged the call with"),
  idempotencyKey: z.string().optional(),
};

/** What an agent platform hears of later, as CloudEvents 1.0 in structured JSON. */
export const platformEvent = z.discriminatedUnion("type", [
  cloudEvent(
    "onceward.call.answered",
    z.object({ ...queued, tool: z.string(), conversationId: z.string().optional(), answer }),
  ).describe("The result of a queued call"),
  cloudEvent(
    "onceward.call.set_aside",
    z.object({
      ...queued,
      reason: z.string(),
      detail: z.string(),
      issues: z.array(issue).optional(),
      message: z.string().optional().describe("The start of what was published"),
    }),
  ).describe("A queued call that could not be read or taken, and will not run"),
  cloudEvent(
    "onceward.operation.changed",
    operationSummary.extend({ change: z.string(), from: writeState.optional() }),
  ).describe("A later change to an operation. Of two for one operation, the higher `version` is the newer"),
  cloudEvent(
    "onceward.claim.overturned",
    z.object({ claimId: id, operationId: id, outcome: writeState, state: writeState }),
  ).describe("The user was told an outcome that the evidence no longer supports"),
]);
export type PlatformEvent = z.infer<typeof platformEvent>;
