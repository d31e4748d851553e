import type { Actor } from "@onceward/contracts";
import { crashPoint } from "@onceward/runtime";
import type { Invoker } from "../invoker.ts";
import type { Held } from "../ledger/clock.ts";
import { beginAttempt } from "../operation/changes.ts";
import { currentStep } from "../operation/operation.ts";
import { whyNotResend } from "../operation/remedies.ts";
import { takeLease } from "../writes/begin-step.ts";
import { drive } from "../writes/drive.ts";
import type { Checked } from "../writes/read-back.ts";
import type { StandingRoute } from "./route.ts";

/** Sends a step's stored request again, if the provider is sure to take it for the same one. Else does nothing. */
export async function resend(invoker: Invoker, route: StandingRoute, held: Held, actor: Actor): Promise<Checked> {
  const step = currentStep(held.operation);
  if (!step || route.writesRefused || whyNotResend(held.operation, held.clock.now())) return held;

  const begun = await takeLease(invoker, route, held, {
    step,
    cause: { change: "resend_begun", actor },
    // Another server would never have seen the key.
    begin: (current, now, endpoint) =>
      endpoint === step.endpoint && !whyNotResend(current, now) ? beginAttempt(current, step.name, now) : current,
  });
  if (!("permit" in begun)) return begun;
  crashPoint("after_resend_claim");
  return drive(invoker, route, begun);
}
