import { durationMs, type MappingVersion, type OutboundRequest } from "@onceward/contracts";
import { currentTraceparent, newId } from "@onceward/runtime";
import type { Allowed } from "../calls/decide.ts";
import { type IncomingCall, ownerOf } from "../calls/incoming.ts";
import type { Intent } from "../ledger/admit-write.ts";
import { keys } from "../ledger/keys.ts";
import { iso, type Operation } from "../operation/operation.ts";
import { buildStepRequest, newStep, type StepPlan, stepPlans, writeOf } from "./plan.ts";

export type Draft = { operation: Operation; plan: StepPlan; key: string; request: OutboundRequest };

/** What a mapping calls, whatever the model knows it by. */
function remoteOf(version: MappingVersion): string {
  return stepPlans(version)
    .map(({ call }) => call.remote ?? `${call.request?.method} ${call.request?.path}`)
    .join(", ");
}

/** The operation that an allowed call would become, and its first request. */
export function draftOperation(
  call: IncomingCall,
  allowed: Allowed,
): ({ ok: true } & Draft) | { ok: false; detail: string } {
  const { org, tool, actor, context } = call;
  const { version, action, claims, args, remoteArgs, lookups, connections, revision, checks } = allowed;
  const { connection, tier } = version.mapping;
  const owner = ownerOf(context);
  const plans = stepPlans(version);
  const [plan] = plans;
  if (!action || !owner || !plan) throw new Error(`Policy allowed a call to ${tool} without identifying it`);

  const id = newId();
  const keyOf = ({ name }: StepPlan) => (plans.length === 1 ? id : `${id}-${name}`);
  const now = iso(Date.now());
  const declared = claims?.resource;
  const operation: Operation = {
    id,
    org,
    tool,
    connection,
    tier,
    owner,
    fingerprint: action.fingerprint,
    resource: keys.resource(org, connection, ...(declared === undefined ? [remoteOf(version), owner] : [declared])),
    resourceDeclared: declared !== undefined,
    version: 1,
    evidenceVersion: 0,
    createdAt: now,
    changedAt: now,
    arguments: call.arguments,
    context: { subject: context.subject, conversationId: context.conversationId },
    args,
    remoteArgs,
    lookups,
    decision: { mappingVersionId: version.id, mappingVersion: version.version, revision, checks, caller: actor },
    connections,
    traceparent: currentTraceparent(),
    steps: plans.map((plan) => newStep(version, plan, keyOf(plan))),
  };
  const built = buildStepRequest(version, operation, plan, keyOf(plan));
  return built.ok ? { ok: true, operation, plan, key: keyOf(plan), request: built.request } : built;
}

export function capsOf({ org, owner }: Operation, { version, claims }: Allowed): Intent["caps"] {
  return (writeOf(version).caps ?? []).map(({ name, max, per, window, say }, index) => {
    const amount = claims?.amounts[index];
    if (amount === undefined) throw new Error(`Policy gave no amount for a cap of ${version.tool}`);
    const cap = name ?? `${version.mapping.connection} ${remoteOf(version)}`;
    return {
      bucket: keys.bucket(org, cap, per === "subject" ? owner : undefined),
      amount,
      max,
      windowMs: durationMs(window),
      say,
    };
  });
}
