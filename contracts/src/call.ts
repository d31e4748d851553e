import { z } from "zod";
import { json, jsonObject } from "./json.ts";
import { id, text, timestamp } from "./names.ts";
import { issue } from "./problem.ts";

export const subject = z.strictObject({
  id: text(256),
  verified: z.boolean().default(false),
  roles: z.array(text(64)).max(64).optional(),
  attributes: jsonObject.optional(),
});
export type Subject = z.infer<typeof subject>;

/** What the platform knows about a call. The model has no say in it. */
export const callContext = z.strictObject({
  subject: subject.optional(),
  conversationId: text(256).optional(),
  confirmation: z.string().max(2048).optional().describe("The token from an earlier answer, once the subject agreed"),
  repeatOf: id.optional().describe("The earlier operation that this call deliberately repeats; works once"),
});
export type CallContext = z.infer<typeof callContext>;

export const call = z.strictObject({
  tool: text(256),
  arguments: jsonObject.default({}),
  context: callContext.default({}),
  idempotencyKey: text(256).optional(),
});
export type Call = z.infer<typeof call>;

export const readState = z.enum(["ok", "empty", "not_attempted", "unavailable", "invalid_response"]);
export type ReadState = z.infer<typeof readState>;

export const writeState = z.enum([
  "not_attempted",
  "in_progress",
  "confirmed_success",
  "confirmed_failure",
  "partial",
  "unknown",
]);
export type WriteState = z.infer<typeof writeState>;

export const callState = z.enum([...readState.options, ...writeState.options]);
export type CallState = z.infer<typeof callState>;

/** The step that the agent may take after an answer. */
export const nextStep = z.enum([
  "report",
  "report_each",
  "observe",
  "explain",
  "correct",
  "identify",
  "verify",
  "confirm",
  "retry_later",
  "retry_or_hand_off",
  "hand_off",
]);
export type NextStep = z.infer<typeof nextStep>;

const item = z.object({ id: z.string(), reason: z.string().optional() });

/** The steps of a multi-step tool, or the items that one reply reported on. */
export const itemResults = z.object({ confirmed: z.array(item), failed: z.array(item), unresolved: z.array(item) });
export type ItemResults = z.infer<typeof itemResults>;

export const answer = z.object({
  state: callState,
  reason: z.string().optional(),
  next: nextStep,
  say: z.string().describe("One sentence on what the agent may honestly tell the user"),
  operationId: id.optional(),
  duplicate: z.boolean().optional().describe("True when an earlier call began this operation"),
  data: json.optional(),
  complete: z.boolean().optional().describe("False when a list was trimmed"),
  cursor: z.string().optional().describe("Pass it as the argument `cursor` to read on"),
  asOf: timestamp.optional(),
  items: itemResults.optional(),
  issues: z.array(issue).optional().describe("What to correct in the arguments"),
  retryAfterMs: z.number().optional(),
  related: z
    .object({ operationId: id, tool: z.string(), state: writeState, at: timestamp, data: json.optional() })
    .optional()
    .describe("The operation that this call may duplicate, or that blocks it"),
  confirmation: z
    .object({ token: z.string(), summary: z.string(), expiresAt: timestamp })
    .optional()
    .describe("For the platform. Never show it to the model"),
});
export type Answer = z.infer<typeof answer>;

/** Why a call was not sent: an answer in the state `not_attempted`. */
export type Refusal = Pick<Answer, "next" | "say" | "issues" | "retryAfterMs" | "related" | "confirmation"> & {
  reason: string;
};
