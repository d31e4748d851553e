import {
  durationMs,
  type JsonObject,
  type MappingVersion,
  type Proof,
  type RemoteCall,
  type Write,
} from "@onceward/contracts";
import { callScope, type Scope } from "@onceward/expressions";
import { buildRequest } from "@onceward/requests";
import { connectionNameOf, definitionOf } from "../calls/ask-remote.ts";
import type { Operation, Step } from "../operation/operation.ts";

/** What a mapping says about one step: what to call, and how to tell what became of it. */
export type StepPlan = { name: string; call: RemoteCall; proof: Proof; compensate?: RemoteCall & Proof };

const defaultPendingFor = "15m";

export function writeOf({ mapping, tool }: MappingVersion): Write {
  if (!mapping.write) throw new Error(`${tool} is not a write`);
  return mapping.write;
}

/** Every write is a list of steps, usually of one. */
export function stepPlans(version: MappingVersion): StepPlan[] {
  const write = writeOf(version);
  if (!write.steps) return [{ name: "main", call: version.mapping, proof: write, compensate: write.compensate }];
  return write.steps.map((step) => ({ name: step.name, call: step, proof: step, compensate: step.compensate }));
}

/** A compensation's steps are named after those that they undo. */
export function planFor(version: MappingVersion, operation: Pick<Operation, "compensates">, name: string): StepPlan {
  const plan = stepPlans(version).find((plan) => plan.name === name);
  if (plan && !operation.compensates) return plan;
  if (!plan?.compensate) throw new Error(`${version.tool} has no plan for the step ${name}`);
  return { name, call: plan.compensate, proof: plan.compensate };
}

export function newStep(version: MappingVersion, { name, call, proof, compensate }: StepPlan, key: string): Step {
  const { tier, timeout } = version.mapping;
  const optionalMs = (duration?: string) => (duration === undefined ? undefined : durationMs(duration));
  const readBack = proof.readBack !== undefined;
  const terms = {
    connection: connectionNameOf(version, call),
    timeoutMs: durationMs(timeout),
    pendingForMs: durationMs(proof.pendingFor ?? defaultPendingFor),
    readBack,
    verify: readBack && (tier === "high" || tier === "critical"),
    compensable: compensate !== undefined,
    absentIsFinalAfterMs: optionalMs(proof.readBack?.absentIsFinalAfter),
    providerDedupesMs: optionalMs(proof.providerDedupes),
  };
  return { name, state: "waiting", terms, key, attempts: [], firstAttempt: 0, evidence: [] };
}

/** What the steps of an operation kept of their replies, by name. */
export function keptBy({ steps }: Operation): JsonObject {
  return Object.fromEntries(steps.flatMap(({ name, kept }) => (kept === undefined ? [] : [[name, kept]])));
}

/** What a step's expressions can see, before any reply. */
export function stepScope(operation: Operation, step: Pick<Step, "key" | "kept">): Scope {
  const { id, createdAt, compensates } = operation;
  return {
    ...callScope(operation.context, operation.args, operation.lookups),
    operation: { id, createdAt, ...(compensates && { compensates: compensates.operationId }) },
    step: { key: step.key },
    steps: compensates?.kept ?? keptBy(operation),
    reply: step.kept ?? {},
  };
}

/** Builds the request that a step will send under `key`. */
export function buildStepRequest(
  version: MappingVersion,
  operation: Operation,
  { call, proof }: StepPlan,
  key: string,
) {
  const own = call === version.mapping;
  return buildRequest({
    call,
    definition: definitionOf(version, call),
    scope: stepScope(operation, { key }),
    modelArguments: own ? operation.remoteArgs : undefined,
    bind: own ? version.mapping.bind : undefined,
    idempotencyKey: proof.idempotencyKey && { place: proof.idempotencyKey, value: key },
  });
}
