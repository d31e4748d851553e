import { type Actor, serviceActor } from "@onceward/contracts";
import { decide } from "../calls/decide.ts";
import type { Invoker } from "../invoker.ts";
import type { Held } from "../ledger/clock.ts";
import { withdrawStep } from "../operation/changes.ts";
import type { Operation } from "../operation/operation.ts";
import { isInterrupted, whyNotContinue } from "../operation/remedies.ts";
import { beginStep } from "../writes/begin-step.ts";
import { drive } from "../writes/drive.ts";
import type { Checked } from "../writes/read-back.ts";
import type { Begun } from "../writes/send-step.ts";
import { awaitsFreshDecision, refuseIf, type StandingRoute, whyWritesAreRefused } from "./route.ts";

/** Runs the steps that are known not to have happened. A finished step is never sent again. */
export async function continueOperation(
  invoker: Invoker,
  route: StandingRoute,
  held: Held,
  actor: Actor,
): Promise<Checked> {
  // Only a person may run a step again that was refused.
  if (actor.kind === "service" && !isInterrupted(held.operation)) return held;
  const fresh = awaitsFreshDecision(held.operation);
  refuseIf(whyNotContinue(held.operation) ?? (fresh ? undefined : whyWritesAreRefused(route)), "continue");
  const begun = await (fresh ? beginApproved(invoker, held, actor) : beginStep(invoker, route, held, actor));
  return "permit" in begun ? drive(invoker, route, begun) : begun;
}

/** Hours may have passed since the call, so the whole decision runs again, on fresh facts. */
async function beginApproved(invoker: Invoker, held: Held, actor: Actor): Promise<Begun | Checked> {
  const { org, tool, context, decision, approval } = held.operation;
  const approved = { mappingVersionId: decision.mappingVersionId };
  const request = { org, tool, context, arguments: held.operation.arguments, approved, actor: serviceActor("invoker") };
  const decided = await decide(invoker, request, { counted: false });
  if (decided.verdict === "allowed") {
    const { lookups, revision, checks } = decided;
    return beginStep(invoker, decided, held, actor, { lookups, decision: { ...decision, revision, checks } });
  }

  // A provider that is briefly away does not undo an approval, for as long as that is good.
  const { reason, say, next } = decided.refusal;
  if (next === "retry_later" && approval && held.clock.now() < Date.parse(approval.expiresAt)) return held;
  const withdraw = (current: Operation) =>
    awaitsFreshDecision(current) ? withdrawStep(current, reason, say) : current;
  return invoker.ledger.change(held, withdraw, { change: "refused_after_approval", actor });
}
