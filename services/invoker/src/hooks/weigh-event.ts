import type { Json, MappingVersion } from "@onceward/contracts";
import { type Observation, recordEvent } from "../operation/changes.ts";
import { attemptsUnderKey, type Operation, type Step } from "../operation/operation.ts";
import { inconclusive, proves } from "../writes/classify.ts";
import { planFor, stepScope } from "../writes/plan.ts";

/** A verified event that has not been weighed yet. */
export type Notice = {
  org: string;
  connection: string;
  /** The connection's origin when the event arrived. */
  origin: string;
  /** An operation's id, or the key of one of its steps. */
  operation?: string;
  reference?: string;
  event: Json;
};

/** The steps that this provider was sent, narrowed to the one that the event names, if it names one. */
export function stepsConcerned({ steps }: Operation, { connection, operation, reference }: Notice): Step[] {
  const sent = steps.filter((step) => step.terms.connection === connection && attemptsUnderKey(step).length > 0);
  const named = sent.filter((step) => step.key === operation || (reference && step.reference === reference));
  return named.length > 0 ? named : sent;
}

/** The operation with the event as evidence. Exactly one predicate of exactly one step must hold. */
export function weighEvent(operation: Operation, version: MappingVersion, notice: Notice, now: number): Operation {
  const weighed = stepsConcerned(operation, notice).map((step) => ({
    step,
    observation: observe(operation, version, step, notice),
  }));
  const [telling, another] = weighed.filter(({ observation }) => observation.finding !== "inconclusive");
  const chosen = telling ?? weighed.at(-1);
  if (!chosen) return operation;
  const observation = another ? inconclusive("predicates_conflict") : chosen.observation;
  return recordEvent(operation, chosen.step.name, observation, now);
}

function observe(operation: Operation, version: MappingVersion, step: Step, { event, reference }: Notice): Observation {
  if (reference && step.reference && reference !== step.reference) return inconclusive("other_reference");
  const { events } = planFor(version, operation, step.name).proof;
  const scope = { ...stepScope(operation, step), event };
  const [applied, failed] = [proves(events?.applied, scope), proves(events?.failed, scope)];
  if (applied === failed) return inconclusive(applied ? "predicates_conflict" : "unrecognised_event");
  // If the reply was lost, the reference lets later events that give nothing else find the operation.
  return applied ? { finding: "applied", reference } : { finding: "failed", reason: "provider_failed", reference };
}
