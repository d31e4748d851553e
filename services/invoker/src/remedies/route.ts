import { type CheckResult, Problem, type Refusal } from "@onceward/contracts";
import type { Route } from "../calls/ask-remote.ts";
import type { Invoker } from "../invoker.ts";
import type { Operation } from "../operation/operation.ts";
import { isInterrupted, remediesOf } from "../operation/remedies.ts";
import { summaryOf } from "../operation/summary.ts";
import type { Checked } from "../writes/read-back.ts";

export type StandingRoute = Route & { writesRefused?: Refusal };

const defaultRetryAfterMs = 1000;

/** An operation keeps the mapping version that it began under, but uses its connections as they are now. */
export async function routeOf({ policy }: Invoker, { org, decision }: Operation): Promise<StandingRoute> {
  const [version, standing] = await Promise.all([
    policy.mappingVersion(decision.mappingVersionId),
    policy.standing(org, decision.mappingVersionId),
  ]);
  return { version, ...standing };
}

export function whyWritesAreRefused({ writesRefused }: Pick<StandingRoute, "writesRefused">): string | undefined {
  return writesRefused && `Its tool takes no writes now (${writesRefused.reason.replaceAll("_", " ")}).`;
}

export function refuseIf(obstacle: string | undefined, remedy: string): void {
  if (obstacle) throw new Problem(409, `cannot_${remedy}`, obstacle);
}

export function checkResultOf(route: StandingRoute, { operation, clock, heldBack }: Checked): CheckResult {
  return {
    ...summaryOf(operation),
    remedies: remediesOf(operation, clock.now(), whyWritesAreRefused(route)),
    // An approved call is decided again, and that decision may end it although writes are refused.
    interrupted: isInterrupted(operation) && (!route.writesRefused || awaitsFreshDecision(operation)),
    retryAfterMs: heldBack && (heldBack.retryAfterMs ?? defaultRetryAfterMs),
  };
}

export function awaitsFreshDecision({ approval, steps }: Operation): boolean {
  return approval?.state === "approved" && steps[0]?.state === "waiting";
}
