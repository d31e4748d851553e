import { type Actor, type Approval, type ItemResults, Problem } from "@onceward/contracts";
import { hear } from "./changes.ts";
import { currentStep, iso, type Operation, type Step } from "./operation.ts";
import { stepInDoubt, whyNotResolve } from "./remedies.ts";
import { awaitsApproval, statusOf } from "./status.ts";

// What people decide about an operation. Each is checked against the operation as it is when the decision commits.

export type Ruling = {
  outcome: "applied" | "not_applied" | "leave_partial";
  reason: string;
  evidenceVersion: number;
  by: Actor;
};

export function resolve(
  operation: Operation,
  { outcome, reason: note, evidenceVersion, by }: Ruling,
  now: number,
): Operation {
  if (evidenceVersion !== operation.evidenceVersion) {
    throw new Problem(409, "evidence_changed", "There is new evidence since you looked. Read the receipt again.");
  }
  const obstacle = whyNotResolve(operation);
  if (obstacle) throw new Problem(409, "cannot_resolve", obstacle);
  const step = stepInDoubt(operation);

  if (outcome === "leave_partial") {
    if (step) throw new Problem(409, "cannot_resolve", `Say first whether the step ${step.name} was applied.`);
    if (statusOf(operation).state !== "partial") throw new Problem(409, "cannot_resolve", "It is not partial.");
    return { ...operation, closed: { by, at: iso(now), note }, evidenceVersion: evidenceVersion + 1 };
  }
  if (!step) {
    const known = currentStep(operation)?.name;
    throw new Problem(
      409,
      "cannot_resolve",
      `What became of ${known} is known. Continue, compensate or leave it partial.`,
    );
  }

  const applied = outcome === "applied";
  const evidence = { at: iso(now), source: "person", finding: applied ? "applied" : "failed", note, by } as const;
  const items = itemsAfterRuling(step, applied);
  if (items && items.confirmed.length > 0 && items.failed.length > 0) {
    return hear(operation, { ...step, state: "mixed", items }, { evidence });
  }
  const observation = { reason: applied ? undefined : "resolved_by_staff" };
  return hear(operation, step, { signal: `ruled_${outcome}`, evidence, observation });
}

/** Where a reply left some items open, the ruling is about those alone. */
function itemsAfterRuling({ state, items }: Step, applied: boolean): ItemResults | undefined {
  if (!items || state === "contradicted") return undefined;
  const { confirmed, failed, unresolved } = items;
  return applied
    ? { confirmed: [...confirmed, ...unresolved], failed, unresolved: [] }
    : { confirmed, failed: [...failed, ...unresolved], unresolved: [] };
}

export type ApprovalAnswer = { state: Exclude<Approval["state"], "awaiting" | "expired">; by: Actor; note?: string };

export function answerApproval(operation: Operation, answer: ApprovalAnswer, now: number): Operation {
  const { approval } = operation;
  if (!approval) throw new Problem(409, "not_awaiting_approval", "This operation needs no approval.");
  if (!awaitsApproval(operation) || now >= Date.parse(approval.expiresAt)) {
    const fate = awaitsApproval(operation) || approval.state === "expired" ? "has expired" : `was ${approval.state}`;
    throw new Problem(409, "not_awaiting_approval", `The request for approval ${fate} already.`);
  }
  if (answer.state === "approved" && answer.by.id === operation.decision.caller.id && answer.by.kind === "person") {
    throw new Problem(403, "own_request", "Nobody may approve a call that they made themselves.");
  }
  return { ...operation, approval: { ...approval, ...answer, at: iso(now) } };
}
