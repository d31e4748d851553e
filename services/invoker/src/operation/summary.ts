import type { OperationSummary } from "@onceward/contracts";
import { currentStep, iso, type Operation } from "./operation.ts";
import { awaitsApproval, statusOf } from "./status.ts";
import { isBeingSent, leaseExpiresAt } from "./timing.ts";

// Whoever finished the last step, or gave the approval, is normally about to send the next.
const handOverMs = 3000;
// How long a step may wait for its turn, or a success for its read-back, before a person sees it.
const patienceMs = 60_000;

export function summaryOf(operation: Operation): OperationSummary {
  const {
    id: operationId,
    org,
    tool,
    connection,
    tier,
    context,
    version,
    evidenceVersion,
    createdAt,
    changedAt,
  } = operation;
  const status = statusOf(operation);
  const due = status.unresolved ? dueTimes(operation, status.state === "in_progress") : {};
  return {
    operationId,
    org,
    tool,
    connection,
    tier,
    subject: context.subject?.id,
    conversationId: context.conversationId,
    ...status,
    version,
    evidenceVersion,
    createdAt,
    changedAt,
    caseDueAt: due.caseAt === undefined ? undefined : iso(due.caseAt),
    checkDueAt: due.checkAt === undefined ? undefined : iso(due.checkAt),
  };
}

function dueTimes(operation: Operation, inProgress: boolean): { caseAt?: number; checkAt?: number } {
  const { approval } = operation;
  if (approval && awaitsApproval(operation)) return { checkAt: Date.parse(approval.expiresAt) };
  const step = currentStep(operation);
  const checkAt = step && isBeingSent(step) ? leaseExpiresAt(step) : undefined;
  if (!step || !inProgress) return { caseAt: Date.parse(operation.createdAt), checkAt };
  if (checkAt) return { caseAt: checkAt, checkAt };

  const changedAt = Date.parse(operation.changedAt);
  if (step.state === "waiting") return { caseAt: changedAt + patienceMs, checkAt: changedAt + handOverMs };
  const sentAt = Date.parse(step.attempts.at(-1)?.startedAt ?? operation.createdAt);
  return { caseAt: sentAt + (step.state === "pending" ? step.terms.pendingForMs : patienceMs) };
}
