import type { Decision, DecisionRequest, JsonObject, MappingVersion } from "@onceward/contracts";
import { currentTraceparent } from "@onceward/runtime";
import type { Invoker } from "../invoker.ts";
import { lookUp } from "./look-up.ts";
import { lookupUnavailable } from "./refusals.ts";

type Facts = {
  lookups: JsonObject;
  /** The `performance.now()` at which the lookups began. Set only if there were any. */
  lookedUpAt?: number;
};

export type Allowed = Extract<Decision, { verdict: "allowed" }> & Facts & { version: MappingVersion };
export type Refused = Extract<Decision, { verdict: "refused" }> & Facts & { version?: MappingVersion };

/** Policy's decision on a call, once the live facts that it asks for have been fetched. */
export async function decide(
  invoker: Invoker,
  request: DecisionRequest,
  { counted = true } = {},
): Promise<Allowed | Refused> {
  const { policy } = invoker;
  const { org, actor, tool, context, approved } = request;
  const question = {
    org,
    actor,
    tool,
    arguments: request.arguments,
    context,
    approved,
    traceparent: currentTraceparent(),
  };
  let decision = await policy.decide(question);
  let facts: Facts = { lookups: {} };

  if (decision.verdict === "needs_lookups") {
    const first = decision;
    const version = await policy.mappingVersion(first.mappingVersionId);
    const lookedUpAt = performance.now();
    const found = await lookUp(
      invoker,
      { version, connections: first.connections },
      { context, args: first.args, counted },
    );
    if ("lookups" in found) {
      facts = { lookups: found.lookups, lookedUpAt };
      decision = await policy.decide({ ...question, lookups: found.lookups });
    }
    // Facts that were fetched for one version of a mapping say nothing under another.
    const outdated = decision.verdict === "allowed" && decision.mappingVersionId !== first.mappingVersionId;
    if (decision.verdict === "needs_lookups" || outdated) {
      const refusal = "refusal" in found ? found.refusal : lookupUnavailable;
      return { ...first, ...facts, version, verdict: "refused", refusal, subjectMaySee: true };
    }
  }

  if (decision.verdict === "allowed")
    return { ...decision, ...facts, version: await policy.mappingVersion(decision.mappingVersionId) };
  const version =
    decision.mappingVersionId === undefined ? undefined : await policy.mappingVersion(decision.mappingVersionId);
  return { ...decision, ...facts, version };
}
