import { type Actor, type MappingVersion, serviceActor } from "@onceward/contracts";
import { newId } from "@onceward/runtime";
import type { Invoker } from "../invoker.ts";
import type { Held } from "../ledger/clock.ts";
import { recordCompensation } from "../ledger/record-compensation.ts";
import { iso, type Operation } from "../operation/operation.ts";
import { whyNotCompensate } from "../operation/remedies.ts";
import { changedNothing, statusOf } from "../operation/status.ts";
import { keptBy, newStep, planFor } from "../writes/plan.ts";
import { continueOperation } from "./continue.ts";
import { refuseIf, type StandingRoute, whyWritesAreRefused } from "./route.ts";

/** Undoes an operation's finished steps, last first, as an ordinary recorded write. Returns that write. */
export async function compensate(
  invoker: Invoker,
  route: StandingRoute,
  { operation }: Held,
  actor: Actor,
  note: string,
): Promise<Held> {
  const held = await recordCompensation(
    invoker.store,
    operation,
    { change: "compensation_begun", actor, note },
    (original, now) => {
      refuseIf(whyNotCompensate(original) ?? whyWritesAreRefused(route), "compensate");
      return compensationOf(route.version, original, actor, now);
    },
  );
  return continueOperation(invoker, route, held, actor);
}

function compensationOf(version: MappingVersion, original: Operation, caller: Actor, now: number): Operation {
  const id = newId();
  const compensates = { operationId: original.id, kept: keptBy(original) };
  const done = original.steps.filter(({ state }) => state === "succeeded").reverse();
  const { approval, repeatOf, settledAt, data, complete, closed, ...inherited } = original;
  return {
    ...inherited,
    id,
    fingerprint: `undo ${original.id}`,
    version: 1,
    evidenceVersion: 0,
    createdAt: iso(now),
    changedAt: iso(now),
    decision: { ...original.decision, caller },
    compensates,
    steps: done.map(({ name }) => newStep(version, planFor(version, { compensates }, name), `${id}-${name}`)),
  };
}

/** Brings an original in line with its compensation: closed once that succeeds, and open to remedies if it fails. */
export async function followCompensation({ ledger }: Invoker, held: Held): Promise<Held> {
  const { org, compensatedBy } = held.operation;
  if (!compensatedBy) return held;
  const { state, unresolved } = statusOf((await ledger.get(org, compensatedBy.operationId)).operation);
  if (unresolved) return held;

  const follow = (current: Operation, now: number): Operation => {
    const mark = current.compensatedBy;
    if (mark?.operationId !== compensatedBy.operationId) return current;
    if (changedNothing(state)) return { ...current, compensatedBy: undefined, closed: undefined };
    if (mark.done) return current;
    return {
      ...current,
      compensatedBy: { ...mark, done: true },
      closed: { by: mark.by, note: mark.note, at: iso(now) },
    };
  };
  return ledger.change(held, follow, { change: "compensation_ended", actor: serviceActor("invoker") });
}
