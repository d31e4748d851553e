import type { Remedies, Remedy } from "@onceward/contracts";
import { attemptsUnderKey, currentStep, type Operation, type Step } from "./operation.ts";
import { awaitsApproval, statusOf } from "./status.ts";
import { move } from "./step-machine.ts";
import { isBeingSent, isKeyStillHonoured } from "./timing.ts";

// Each function gives the reason why a remedy is closed, or nothing if it is open. The same sentence explains a
// disabled button and refuses the request.

const maxAttempts = 5;

/** The first step about which a person could still rule. */
export function stepInDoubt({ steps }: Operation): Step | undefined {
  return steps.find(({ state, items }) =>
    state === "mixed" ? items?.unresolved.length : move(state, "ruled_applied"),
  );
}

function whyNotTouch(operation: Operation): string | undefined {
  if (awaitsApproval(operation)) return "It awaits approval, and nothing has been sent.";
  if (operation.steps.some(isBeingSent)) return "It is being sent right now.";
  return undefined;
}

function whyNotRemedy(operation: Operation): string | undefined {
  return statusOf(operation).unresolved ? whyNotTouch(operation) : "It is settled.";
}

export function whyNotReadBack(operation: Operation): string | undefined {
  const obstacle = whyNotRemedy(operation);
  if (obstacle) return obstacle;
  const step = stepInDoubt(operation);
  if (!step) return "No step is in doubt.";
  if (!move(step.state, "applied")) return "Its evidence is in conflict, which only a person can settle.";
  return step.terms.readBack || step.handle ? undefined : "Its mapping has no read-back.";
}

export function whyNotResend(operation: Operation, now: number): string | undefined {
  const obstacle = whyNotRemedy(operation);
  if (obstacle) return obstacle;
  const step = currentStep(operation);
  if (step?.state !== "unknown") return "Only a step whose outcome is unknown is sent again.";
  if (step.terms.providerDedupesMs === undefined) return "The provider does not deduplicate, so it could happen twice.";
  if (!isKeyStillHonoured(step, now)) return "The provider may have forgotten its key by now.";
  const sent = attemptsUnderKey(step).filter(({ outcome }) => outcome !== "not_sent");
  return sent.length < maxAttempts && step.attempts.length < 20 * maxAttempts ? undefined : "It was sent too often.";
}

export function whyNotContinue(operation: Operation): string | undefined {
  const obstacle = whyNotRemedy(operation);
  if (obstacle) return obstacle;
  if (operation.compensatedBy) return "It is being compensated.";
  const doubt = stepInDoubt(operation);
  if (doubt) return `The step ${doubt.name} may have happened. Resolve it first.`;
  const step = currentStep(operation);
  return step && move(step.state, "send") ? undefined : "Sending it again would repeat the items that succeeded.";
}

export function whyNotCompensate(operation: Operation): string | undefined {
  const obstacle = whyNotTouch(operation);
  if (obstacle) return obstacle;
  if (operation.compensatedBy) return operation.compensatedBy.done ? "It was compensated." : "It is being compensated.";
  if (!operation.owner) return "Its details were erased.";
  const doubt = stepInDoubt(operation);
  if (doubt) return `The step ${doubt.name} may have happened. Resolve it first.`;
  if (statusOf(operation).state === "in_progress") return "It is still running.";
  const done = operation.steps.filter(({ state }) => state === "succeeded" || state === "mixed");
  if (done.length === 0) return "Nothing was done.";
  const stuck = done.find(({ state, terms }) => state === "mixed" || !terms.compensable);
  return stuck && `Its mapping has no way to undo ${stuck.name}.`;
}

export function whyNotResolve(operation: Operation): string | undefined {
  const obstacle = whyNotRemedy(operation);
  if (obstacle || stepInDoubt(operation)) return obstacle;
  if (operation.compensatedBy?.done === false) return "It is being compensated.";
  return statusOf(operation).state === "partial" ? undefined : "Its next step is about to be sent.";
}

/** Whether the next step may run with no person deciding: nothing refused it, it just has not gone out. */
export function isInterrupted(operation: Operation): boolean {
  const step = currentStep(operation);
  if (!step || whyNotContinue(operation)) return false;
  if (step.state === "waiting") return true;
  return step.state === "not_sent" && step.attempts.length > 0 && step.attempts.length < maxAttempts;
}

export function remediesOf(operation: Operation, now: number, writesRefused?: string): Remedies {
  const obstacles: Record<Remedy, string | undefined> = {
    read_back: whyNotReadBack(operation),
    resend: whyNotResend(operation, now) ?? writesRefused,
    continue: whyNotContinue(operation) ?? writesRefused,
    compensate: whyNotCompensate(operation) ?? writesRefused,
    resolve: whyNotResolve(operation),
  };
  return Object.fromEntries(
    Object.entries(obstacles).map(([remedy, why]) => [remedy, { possible: !why, why }]),
  ) as Remedies;
}
