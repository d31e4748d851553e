import type { Actor } from "@onceward/contracts";
import { connectionOf, type Route } from "../calls/ask-remote.ts";
import type { Invoker } from "../invoker.ts";
import type { Held } from "../ledger/clock.ts";
import type { Cause } from "../ledger/events.ts";
import { beginAttempt, withdrawStep } from "../operation/changes.ts";
import { attemptsUnderKey, currentStep, mayHaveArrived, type Operation, type Step } from "../operation/operation.ts";
import { whyNotContinue } from "../operation/remedies.ts";
import { buildStepRequest, planFor } from "./plan.ts";
import type { Checked } from "./read-back.ts";
import type { Begun } from "./send-step.ts";

type Claim = { step: Step; cause: Cause; begin(current: Operation, now: number, endpoint: string): Operation };

/** Takes a permit, and then the lease, by the change `begin`. Without both, nothing may be sent. */
export async function takeLease(
  invoker: Invoker,
  route: Route,
  held: Held,
  { step, cause, begin }: Claim,
): Promise<Begun | Checked> {
  const connection = await connectionOf(invoker, route, planFor(route.version, held.operation, step.name).call);
  if (!connection) return held;
  const permit = await invoker.sender.reserve({ connection, purpose: "call", timeoutMs: step.terms.timeoutMs });
  if (permit.kind === "not_sent") return { ...held, heldBack: permit };

  function claim(current: Operation, now: number): Operation {
    // Someone else may have taken this step meanwhile, or even finished it.
    const same = currentStep(current);
    const untouched = same?.name === step.name && same.attempts.length === step.attempts.length;
    return untouched && connection ? begin(current, now, connection.config.url) : current;
  }
  let leased = false;
  try {
    const after = await invoker.ledger.change(held, claim, cause);
    leased = after.changed;
    return leased ? { held: after, permit } : after;
  } finally {
    if (!leased) permit.release();
  }
}

/** Commits the intent for an operation's next step. `refresh` replaces what was known when the call was decided. */
export async function beginStep(
  invoker: Invoker,
  route: Route,
  held: Held,
  actor: Actor,
  refresh?: Pick<Operation, "lookups" | "decision">,
): Promise<Begun | Checked> {
  const operation = { ...held.operation, ...refresh };
  const step = currentStep(operation);
  if (!step || whyNotContinue(operation)) return held;
  // A provider would answer the key of a request that it refused with that same refusal.
  const key = mayHaveArrived(attemptsUnderKey(step))
    ? `${operation.id}-${step.name}-${step.attempts.length + 1}`
    : step.key;
  const built = buildStepRequest(route.version, operation, planFor(route.version, operation, step.name), key);
  if (!built.ok) {
    return invoker.ledger.change(held, (current) => withdrawStep(current, "invalid_request"), {
      change: "step_withdrawn",
      actor,
    });
  }

  return takeLease(invoker, route, held, {
    step,
    cause: { change: "step_begun", actor },
    begin(current, now, endpoint) {
      if (whyNotContinue(current)) return current;
      const refreshed = { ...current, ...refresh, connections: route.connections };
      return beginAttempt(refreshed, step.name, now, { key, endpoint, request: built.request });
    },
  });
}
