import { z } from "zod";
import { actor } from "./actor.ts";
import { answer, callState, itemResults, writeState } from "./call.ts";
import { json, jsonObject } from "./json.ts";
import { id, timestamp } from "./names.ts";
import { tier } from "./tier.ts";

export const finding = z.enum(["applied", "failed", "pending", "absent", "inconclusive"]);
export type Finding = z.infer<typeof finding>;

export const evidence = z.object({
  at: timestamp,
  source: z.enum(["reply", "late_reply", "read_back", "event", "person"]),
  finding,
  reason: z.string().optional().describe("A code: the administrator's or Onceward's, never the provider's text"),
  note: z.string().optional().describe("What a person wrote"),
  by: actor.optional(),
  times: z.int().optional().describe("How often in a row a read-back found the same; `at` is the latest"),
});
export type Evidence = z.infer<typeof evidence>;

export const attempt = z.object({
  startedAt: timestamp,
  sendBy: timestamp,
  endedAt: timestamp.optional(),
  outcome: z.enum(["sending", "not_sent", "answered", "ambiguous", "lease_expired"]),
  cause: z.string().optional(),
  httpStatus: z.int().optional(),
});
export type Attempt = z.infer<typeof attempt>;

export const stepState = z.enum([
  "waiting",
  "sending",
  "resending",
  "not_sent",
  "pending",
  "verifying",
  "unknown",
  "succeeded",
  "failed",
  "not_applied",
  "mixed",
  "contradicted",
]);
export type StepState = z.infer<typeof stepState>;

export const approval = z.object({
  state: z.enum(["awaiting", "approved", "rejected", "cancelled", "expired"]),
  expiresAt: timestamp,
  by: actor.optional(),
  at: timestamp.optional(),
  note: z.string().optional(),
});
export type Approval = z.infer<typeof approval>;

export const operationSummary = z.object({
  operationId: id,
  org: z.string(),
  tool: z.string(),
  connection: z.string(),
  tier,
  subject: z.string().optional(),
  conversationId: z.string().optional(),
  state: writeState,
  reason: z.string().optional(),
  unresolved: z.boolean(),
  version: z.int().describe("Rises with every change, so that the newer of two summaries can be told"),
  evidenceVersion: z.int().describe("Rises when something new is learnt. A manual resolution must quote it"),
  createdAt: timestamp,
  changedAt: timestamp,
  caseDueAt: timestamp.optional().describe("From when a person should see it, while it is unresolved"),
  checkDueAt: timestamp.optional().describe("Before this, a check cannot learn anything"),
});
export type OperationSummary = z.infer<typeof operationSummary>;

export const remedy = z.enum(["read_back", "resend", "continue", "compensate", "resolve"]);
export type Remedy = z.infer<typeof remedy>;

/** Whether each remedy is open to an operation now, and if not, why. */
export const remedies = z.record(remedy, z.object({ possible: z.boolean(), why: z.string().optional() }));
export type Remedies = z.infer<typeof remedies>;

export const receipt = operationSummary.extend({
  arguments: jsonObject,
  lookups: jsonObject,
  decision: z.object({
    mappingVersionId: id,
    mappingVersion: z.int(),
    revision: z.int(),
    checks: z.array(z.string()),
    caller: actor,
  }),
  approval: approval.optional(),
  repeatOf: id.optional(),
  compensates: id.optional(),
  compensatedBy: id.optional(),
  closed: z
    .object({ by: actor, at: timestamp, note: z.string() })
    .optional()
    .describe("Set when a partial was left as it is"),
  steps: z.array(
    z.object({
      name: z.string(),
      state: stepState,
      reason: z.string().optional(),
      key: z.string(),
      endpoint: z.string().optional(),
      request: json.optional(),
      reference: z.string().optional(),
      attempts: z.array(attempt),
      evidence: z.array(evidence),
    }),
  ),
  data: json.optional(),
  items: itemResults.optional(),
  answer: answer.describe("What the agent may say now"),
  told: z
    .array(
      z.object({
        at: timestamp,
        state: callState,
        reason: z.string().optional(),
        say: z.string(),
        duplicate: z.boolean(),
      }),
    )
    .describe("What the agent was told, oldest first; the trail has any beyond the latest 200"),
  remedies,
});
export type Receipt = z.infer<typeof receipt>;

/** An operation after the invoker has looked into it. */
export const checkResult = operationSummary.extend({
  remedies,
  /** Whether only a crash keeps its next step from running, so that no person need decide. */
  interrupted: z.boolean(),
  retryAfterMs: z.number().optional().describe("Set when a limit or the breaker kept the check from being made"),
});
export type CheckResult = z.infer<typeof checkResult>;
