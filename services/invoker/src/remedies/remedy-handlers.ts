import type { Actor } from "@onceward/contracts";
import { annotate, crashPoint, type Handlers } from "@onceward/runtime";
import type { Invoker } from "../invoker.ts";
import type { Held } from "../ledger/clock.ts";
import { type ApprovalAnswer, answerApproval, resolve } from "../operation/rulings.ts";
import { statusOf } from "../operation/status.ts";
import { receiptOf } from "../receipts/receipt.ts";
import { upToDate } from "../writes/observe.ts";
import { type Checked, readBack } from "../writes/read-back.ts";
import { compensate, followCompensation } from "./compensate.ts";
import { continueOperation } from "./continue.ts";
import { eraseSubject } from "./erase-subject.ts";
import { resend } from "./resend.ts";
import { checkResultOf, routeOf, type StandingRoute } from "./route.ts";

type Target = { org: string; id: string };
type Remedy = (route: StandingRoute, held: Held) => Promise<Checked>;

/** What the reconciler and people can do about an operation. */
export function remedyHandlers(invoker: Invoker) {
  const { ledger } = invoker;

  /** Runs a remedy on the operation as it stands now. If that ends a compensation, its original hears of it. */
  async function apply({ org, id }: Target, remedy: Remedy) {
    const held = await followCompensation(invoker, await upToDate(invoker, await ledger.get(org, id)));
    const route = await routeOf(invoker, held.operation);
    const span = {
      parent: held.operation.traceparent,
      attributes: { "onceward.org": org, "onceward.operation.id": id },
    };
    const after = await invoker.tracing.enter("reconcile", span, async () => {
      const after = await remedy(route, held);
      annotate({ "onceward.state": statusOf(after.operation).state });
      return after;
    });
    const original = after.operation.compensates?.operationId;
    if (original) await followCompensation(invoker, await ledger.get(org, original));
    return { route, after };
  }
  const check = (target: Target, remedy: Remedy) =>
    apply(target, remedy).then(({ route, after }) => checkResultOf(route, after));
  const receipt = (target: Target, remedy: Remedy) =>
    apply(target, remedy).then(({ after }) => receiptOf(invoker, after));

  function answer(held: Held, state: ApprovalAnswer["state"], actor: Actor, note?: string) {
    return ledger.change(held, (current, now) => answerApproval(current, { state, by: actor, note }, now), {
      change: state,
      actor,
      note,
    });
  }

  return {
    checkOperation: (target) => check(target, (route, held) => readBack(invoker, route, held)),
    resendOperation: (target, { actor }) => check(target, (route, held) => resend(invoker, route, held, actor)),
    continueOperation: (target, { actor }) =>
      check(target, (route, held) => continueOperation(invoker, route, held, actor)),
    compensateOperation: (input, { actor }) =>
      receipt(input, (route, held) => compensate(invoker, route, held, actor, input.reason)),

    resolveOperation: (input, { actor }) =>
      receipt(input, (_, held) => {
        crashPoint("before_resolution_commit");
        const cause = { change: `resolved_${input.outcome}`, actor, note: input.reason };
        return ledger.change(held, (current, now) => resolve(current, { ...input, by: actor }, now), cause);
      }),

    approveOperation: (input, { actor }) =>
      receipt(input, async (route, held) => {
        crashPoint("before_approval_commit");
        const approved = await answer(held, "approved", actor, input.note);
        crashPoint("approval_committed");
        return continueOperation(invoker, route, approved, actor);
      }),
    rejectOperation: (input, { actor }) => receipt(input, (_, held) => answer(held, "rejected", actor, input.note)),
    cancelOperation: (input, { actor }) => receipt(input, (_, held) => answer(held, "cancelled", actor, input.note)),

    eraseSubject: async ({ org, subject }, { actor }) => ({
      operations: await eraseSubject(invoker, org, subject, actor),
    }),
  } satisfies Handlers;
}
