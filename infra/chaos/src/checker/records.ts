import { type History, indexBy, type Violation } from "./history.ts";

/** Whatever the provider, the agent or the trail heard of must be in the ledger. */
export function* lostOperations({ received, calls, trail, receipts }: History): Generator<Violation> {
  const held = new Set(receipts.map(({ operationId }) => operationId));
  const heardOf = new Set([
    ...received.map(({ reference }) => reference),
    ...calls.flatMap(({ reply }) => [reply?.operationId, reply?.related?.operationId]),
    ...trail.map(({ operationId }) => operationId),
  ]);
  for (const operationId of heardOf) {
    if (operationId && !held.has(operationId))
      yield { kind: "lost_operation", operationId, detail: "it has no receipt" };
  }
}

/** At the end nothing is under way, and the queue holds exactly what is unresolved. */
export function* unattendedOperations({ receipts, queue, cameToRest }: History): Generator<Violation> {
  if (!cameToRest) yield { kind: "stuck_operation", detail: "work was still going on when time ran out" };
  const queued = new Set(queue);
  for (const { operationId, state, unresolved, steps } of receipts) {
    const needsCase = unresolved || ["unknown", "partial", "in_progress"].includes(state);
    if (state === "in_progress" || steps.some((step) => step.attempts.some(({ outcome }) => outcome === "sending"))) {
      yield { kind: "stuck_operation", operationId, detail: "it is still under way" };
    } else if (needsCase !== queued.has(operationId)) {
      yield {
        kind: "wrong_queue",
        operationId,
        detail: `it is ${state}, and has ${needsCase ? "no" : "an"} open case`,
      };
    }
  }
}

export function* lostAuditRows({ receipts, calls, trail, trailVerified }: History): Generator<Violation> {
  const kind = "lost_audit_row";
  if (!trailVerified) yield { kind, detail: "the trail does not verify" };
  const repeated = trail.length - new Set(trail.map(({ id }) => id)).size;
  if (repeated > 0) yield { kind, detail: `${repeated} rows are in the trail twice` };

  const rowsOfOperation = indexBy(trail, ({ operationId }) => operationId);
  for (const { operationId, state } of receipts) {
    const rows = rowsOfOperation(operationId);
    const intents = rows.filter(({ type }) => type === "operation.recorded").length;
    // A write that was settled at once has only the row of its call.
    const expected = rows.some(({ type }) => type === "operation.changed") ? 1 : 0;
    if (intents !== expected) yield { kind, operationId, detail: `its intent is in the trail ${intents} times` };
    if (!rows.some((row) => row.state === state))
      yield { kind, operationId, detail: `no row says that it is ${state}` };
  }

  const answers = indexBy(
    trail.filter(({ type }) => type === "call.answered"),
    ({ callId }) => callId,
  );
  for (const { id, action, reply } of calls) {
    if (reply && !answers(id).some((row) => row.state === reply.state && row.operationId === reply.operationId)) {
      yield {
        kind,
        action,
        operationId: reply.operationId,
        detail: `no row says that ${id} was answered ${reply.state}`,
      };
    }
  }
}
