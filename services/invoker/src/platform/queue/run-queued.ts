import type { Answer } from "@onceward/contracts";
import { batched, crashPoint, isItemError, natsSpan } from "@onceward/runtime";
import { answeredEvent, type IncomingCall } from "../../calls/incoming.ts";
import { refused } from "../../calls/refusals.ts";
import { runCall } from "../../calls/run-call.ts";
import type { Invoker } from "../../invoker.ts";
import { findOperations } from "../../receipts/find-operations.ts";
import { type Draft, withEvents } from "../event-log.ts";
import { natsActor } from "../read-message.ts";
import { admitWithinMs, type Leased, leaseDue, postpone, renewLeases, setAsideEvent } from "./queued-calls.ts";

const maxRunning = 256;

const expired = refused({
  reason: "expired",
  next: "explain",
  say: "This request waited too long to be started, and was not sent.",
});

/** Runs queued calls until each has a result. Returns a function that makes it look for work at once. */
export function startQueueRunner(invoker: Invoker): () => void {
  const running = new Map<Leased, Promise<void>>();
  const finish = batched((results: Draft[]) => finishAll(invoker, results), { blameItem: isItemError });
  const warn = (err: unknown) => invoker.log.warn({ err }, "a queued call will be tried again");

  async function run(leased: Leased): Promise<void> {
    const result = await invoker.tracing.enter("process queued call", { ...natsSpan, parent: undefined }, () =>
      tryOnce(invoker, leased),
    );
    crashPoint("queued_call_answered");
    await (typeof result === "number" ? postpone(invoker, leased.id, result) : finish(result));
  }

  const startDue = batched<undefined, undefined>(
    async () => {
      if (invoker.stopping.aborted) return [];
      for (const leased of await leaseDue(invoker, maxRunning - running.size)) {
        const done = () => {
          running.delete(leased);
          wake();
        };
        running.set(leased, run(leased).catch(warn).then(done));
      }
      return [];
    },
    { maxItems: Number.MAX_SAFE_INTEGER },
  );
  const wake = () => void startDue(undefined).catch(warn);

  invoker.every("run queued calls", 1000, async () => {
    if (running.size > 0)
      await renewLeases(
        invoker,
        Array.from(running.keys(), ({ id }) => id),
      );
    await startDue(undefined);
  });
  invoker.onStop(async () => {
    await startDue(undefined);
    await Promise.all(running.values());
  });
  return wake;
}

/** The call's result, or how many milliseconds to wait before trying again. */
async function tryOnce(invoker: Invoker, leased: Leased): Promise<Draft | number> {
  const { id, org, queueSequence, queuedAt, contested } = leased;
  const { tool, context, idempotencyKey, expiresAt } = leased.call;
  const about = { id, org, subject: context.subject?.id };
  const leftMs = Date.parse(expiresAt) - Date.now();
  const later = (atLeastMs = 0) =>
    Math.max(1000, Math.min(leftMs, Math.max(atLeastMs, Math.min((Date.now() - queuedAt.getTime()) / 4, 60_000))));
  try {
    const answer = await answerOrExpire(invoker, leased);
    // Without an operation nothing is bound to the key, so the call is still free to run later.
    if (answer.state === "not_attempted" && answer.operationId === undefined) {
      if (contested || answer.next === "retry_later") return later(answer.retryAfterMs);
    }
    const data = { queueSequence, idempotencyKey, tool, conversationId: context.conversationId, answer };
    return { ...about, operationId: answer.operationId, type: "onceward.call.answered", data };
  } catch (error) {
    const problem = invoker.bus.toProblem(error, "queued call");
    return problem.status >= 500 || contested
      ? later()
      : { ...setAsideEvent(leased, problem, { idempotencyKey }), ...about };
  }
}

async function answerOrExpire(invoker: Invoker, { id, org, call: queued }: Leased): Promise<Answer> {
  // With a key, a second try finds the first one's operation, whether that succeeded, failed or is in doubt.
  const { expiresAt, idempotencyKey = id, ...rest } = queued;
  const call: IncomingCall = {
    ...rest,
    org,
    idempotencyKey,
    actor: natsActor(org),
    deadline: Date.now() + admitWithinMs,
  };
  if (Date.now() < Date.parse(expiresAt)) {
    return runCall(invoker, { ...call, deadline: Math.min(call.deadline, Date.parse(expiresAt)) });
  }
  const begun = await findOperations(invoker.store.db, { org, idempotencyKey, limit: 1 });
  if (begun.items.length > 0) return runCall(invoker, call);
  await invoker.store.outbox.record(answeredEvent(call, performance.now(), expired));
  return expired;
}

function finishAll(invoker: Invoker, results: Draft[]): Promise<undefined[]> {
  return withEvents(invoker, async (trx, { announce }) => {
    const ids = results.map(({ id }) => id);
    await trx
      .updateTable("queued_calls")
      .set({ call: null, subject: null, leased: false })
      .where("id", "in", ids)
      .execute();
    announce(...results);
    return [];
  });
}
