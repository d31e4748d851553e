import type { ItemResults, StepState, WriteState } from "@onceward/contracts";
import { currentStep, type Operation } from "./operation.ts";

export type Status = { state: WriteState; reason?: string; unresolved: boolean };

/** An operation's state by that of its first unfinished step: when none before it is done, and when some are. */
const byStep: Record<Exclude<StepState, "succeeded">, [first: WriteState, later: WriteState]> = {
  waiting: ["in_progress", "in_progress"],
  sending: ["in_progress", "in_progress"],
  pending: ["in_progress", "in_progress"],
  verifying: ["in_progress", "in_progress"],
  unknown: ["unknown", "partial"],
  resending: ["unknown", "partial"],
  contradicted: ["unknown", "partial"],
  not_sent: ["not_attempted", "partial"],
  failed: ["confirmed_failure", "partial"],
  not_applied: ["confirmed_failure", "partial"],
  mixed: ["partial", "partial"],
};

export const awaitsApproval = (operation: Operation) => operation.approval?.state === "awaiting";

/** Nothing changed at the provider, so the operation holds no resource, no spending and no identity. */
export const changedNothing = (state: WriteState) => state === "not_attempted" || state === "confirmed_failure";

/** The state is never stored apart from the steps, so it cannot disagree with them. */
export function statusOf(operation: Operation): Status {
  const { approval, steps } = operation;
  if (awaitsApproval(operation)) return { state: "in_progress", reason: "awaiting_approval", unresolved: true };
  if (approval && approval.state !== "approved") {
    return { state: "not_attempted", reason: `approval_${approval.state}`, unresolved: false };
  }
  const undone = operation.compensatedBy?.done ? "compensated" : undefined;
  const step = currentStep(operation);
  if (!step || step.state === "succeeded") return { state: "confirmed_success", reason: undone, unresolved: false };

  // A person may have overturned the first step after later ones ran.
  const othersBegun = steps.some((other) => other !== step && other.state !== "waiting");
  const state = byStep[step.state][othersBegun ? 1 : 0];
  const unresolved = state === "partial" ? !operation.closed : !changedNothing(state);
  return { state, reason: undone ?? step.reason ?? step.state, unresolved };
}

const itemGroup: Record<StepState, keyof ItemResults> = {
  succeeded: "confirmed",
  not_sent: "failed",
  failed: "failed",
  not_applied: "failed",
  waiting: "unresolved",
  sending: "unresolved",
  resending: "unresolved",
  pending: "unresolved",
  verifying: "unresolved",
  unknown: "unresolved",
  mixed: "unresolved",
  contradicted: "unresolved",
};

/** What is done, what failed and what is open: each step of several, and each item that a reply reported on. */
export function itemsOf({ steps }: Operation): ItemResults | undefined {
  const [only] = steps;
  if (steps.length === 1 && !only?.items) return undefined;
  const results: ItemResults = { confirmed: [], failed: [], unresolved: [] };
  for (const { name, state, reason, items } of steps) {
    if (!items) {
      results[itemGroup[state]].push({ id: name, reason: state === "waiting" ? "not_started" : reason });
      continue;
    }
    for (const group of ["confirmed", "failed", "unresolved"] as const) {
      // Later evidence about the whole step outranks what its reply said of each item.
      const place = state === "mixed" || (state === "unknown" && group === "failed") ? group : itemGroup[state];
      results[place].push(
        ...items[group].map((item) => ({ ...item, id: steps.length > 1 ? `${name}.${item.id}` : item.id })),
      );
    }
  }
  return results;
}
