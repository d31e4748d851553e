import { z } from "zod";
import { actor } from "../actor.ts";
import { answer, writeState } from "../call.ts";
import { type Endpoints, pageOf, paging, staff } from "../endpoint.ts";
import { id, orgName, timestamp } from "../names.ts";
import { platformEvent } from "../platform-event.ts";

/** What a platform tells a user about an operation. */
export const claim = z.object({
  claimId: id,
  operationId: id,
  outcome: writeState,
  verdict: z.enum(["supported", "refused", "overturned"]),
  receiptState: writeState.describe("What the receipt said when the claim was refused, overturned or last supported"),
  claimedBy: actor,
  claimedAt: timestamp,
  overturnedAt: timestamp.optional(),
});
export type Claim = z.infer<typeof claim>;

export const platformEndpoints = {
  claimOutcome: {
    service: "invoker",
    route: "POST /v1/orgs/:org/operations/:id/claims",
    roles: ["platform"],
    summary:
      "State which outcome the user is being told. One that the receipt does not support is refused and recorded",
    input: z.strictObject({ org: orgName, id, outcome: writeState }),
    output: claim.extend({ answer: answer.describe("What the agent may say now") }),
  },
  listMismatches: {
    service: "invoker",
    route: "GET /v1/orgs/:org/mismatches",
    roles: ["platform", ...staff],
    summary: "Claims that were refused or later overturned, newest first",
    input: z.strictObject({ org: orgName, ...paging }),
    output: pageOf(claim),
  },
  listEvents: {
    service: "invoker",
    route: "GET /v1/orgs/:org/events",
    roles: ["platform"],
    summary: "Results of queued calls and later changes, oldest first. They are kept for seven days",
    input: z.strictObject({
      org: orgName,
      after: z
        .string()
        .regex(/^(latest|0*\d{1,15})$/, "Pass an event's sequence, 0 or latest")
        .default("0")
        .describe("An event's `sequence`; 0 for the oldest that is kept; `latest` for only what is to come"),
      wait: z.coerce.number<number | string>().min(0).max(60).default(0).describe("Seconds to wait if there is none"),
      limit: paging.limit,
    }),
    output: z.object({ items: z.array(platformEvent), after: z.string().describe("Where to go on from") }),
    timeoutMs: 70_000,
  },
} as const satisfies Endpoints;
