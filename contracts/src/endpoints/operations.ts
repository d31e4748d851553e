import { z } from "zod";
import { writeState } from "../call.ts";
import { type Endpoints, flag, pageOf, paging, staff } from "../endpoint.ts";
import { jsonObject } from "../json.ts";
import { id, orgName, text, timestamp } from "../names.ts";
import { approval, checkResult, operationSummary, receipt } from "../operation.ts";

const operation = z.strictObject({ org: orgName, id });
const note = text(2000);
const sendingTimeoutMs = 150_000;

export const operationEndpoints = {
  getOperation: {
    service: "invoker",
    route: "GET /v1/orgs/:org/operations/:id",
    roles: ["platform", ...staff],
    summary: "The receipt of an operation",
    input: operation.extend({
      wait: z.coerce
        .number<number | string>()
        .min(0)
        .max(60)
        .default(0)
        .describe("Seconds to wait for an unresolved operation to change its state"),
    }),
    output: receipt,
    timeoutMs: 70_000,
  },
  listOperations: {
    service: "invoker",
    route: "GET /v1/orgs/:org/operations",
    roles: ["platform", ...staff],
    summary: "Find operations: newest first, or with `changedSince` in the order of their last change",
    input: z.strictObject({
      org: orgName,
      conversationId: text(256).optional(),
      subject: text(256).optional(),
      idempotencyKey: text(256).optional(),
      changedSince: timestamp.optional(),
      tool: text(256).optional(),
      state: writeState.optional(),
      unresolved: flag.optional(),
      ...paging,
    }),
    output: pageOf(operationSummary),
  },
  resolveOperation: {
    service: "invoker",
    route: "POST /v1/orgs/:org/operations/:id/resolve",
    roles: ["on_call", "administrator"],
    summary: "Settle an operation by hand, against the evidence that you saw",
    input: operation.extend({
      outcome: z
        .enum(["applied", "not_applied", "leave_partial"])
        .describe("What became of the step in doubt; or that a partial operation stays as it is"),
      reason: note,
      evidenceVersion: z.int(),
    }),
    output: receipt,
  },
  continueOperation: {
    service: "invoker",
    route: "POST /v1/orgs/:org/operations/:id/continue",
    roles: ["on_call", "administrator"],
    summary: "Run the steps that are known not to have happened",
    input: operation,
    output: checkResult,
    timeoutMs: sendingTimeoutMs,
  },
  compensateOperation: {
    service: "invoker",
    route: "POST /v1/orgs/:org/operations/:id/compensate",
    roles: ["on_call", "administrator"],
    summary: "Undo the finished steps with a new operation, whose receipt is returned",
    input: operation.extend({ reason: note }),
    output: receipt,
    timeoutMs: sendingTimeoutMs,
  },
  listApprovals: {
    service: "invoker",
    route: "GET /v1/orgs/:org/approvals",
    roles: staff,
    summary: "Operations that await approval, oldest first",
    input: z.strictObject({ org: orgName, ...paging }),
    output: pageOf(operationSummary.extend({ arguments: jsonObject, lookups: jsonObject, approval })),
  },
  approveOperation: {
    service: "invoker",
    route: "POST /v1/orgs/:org/operations/:id/approve",
    roles: ["approver"],
    summary: "Approve a held operation. The whole decision runs again before it is sent",
    input: operation.extend({ note: note.optional() }),
    output: receipt,
    timeoutMs: sendingTimeoutMs,
  },
  rejectOperation: {
    service: "invoker",
    route: "POST /v1/orgs/:org/operations/:id/reject",
    roles: ["approver"],
    summary: "Reject a held operation",
    input: operation.extend({ note: note.optional() }),
    output: receipt,
  },
  cancelOperation: {
    service: "invoker",
    route: "POST /v1/orgs/:org/operations/:id/cancel",
    roles: ["platform", "on_call", "administrator"],
    summary: "Withdraw a held operation",
    input: operation.extend({ note: note.optional() }),
    output: receipt,
  },
  eraseSubject: {
    service: "invoker",
    route: "POST /v1/orgs/:org/erasures",
    roles: ["administrator"],
    summary: "Erase one subject's personal data everywhere. Refused while one of their operations is unresolved",
    input: z.strictObject({ org: orgName, subject: text(256) }),
    output: z.object({ operations: z.int() }),
  },
  listUnresolved: {
    service: "invoker",
    summary: "Unresolved operations by organisation and age, for the reconciler's sweep",
    input: z.object({ org: orgName.optional(), changedWithinMs: z.number().optional(), ...paging }),
    output: pageOf(operationSummary),
  },
  getSummaries: {
    service: "invoker",
    summary: "Where these operations stand. Ids that the ledger does not hold are left out",
    input: z.object({ ids: z.array(id) }),
    output: z.array(operationSummary),
  },
  checkOperation: {
    service: "invoker",
    summary: "Expire what is overdue, read back, weigh and record. Sends no write",
    input: operation,
    output: checkResult,
    timeoutMs: sendingTimeoutMs,
  },
  resendOperation: {
    service: "invoker",
    summary: "Send the same bytes again, under a key that the provider still honours",
    input: operation,
    output: checkResult,
    timeoutMs: sendingTimeoutMs,
  },
} as const satisfies Endpoints;
