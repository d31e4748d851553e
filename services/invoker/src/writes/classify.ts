import type { ItemResults, Proof, Reply } from "@onceward/contracts";
import { evaluate, holds, type Scope } from "@onceward/expressions";
import { pickFields } from "@onceward/shaping";
import type { Observation } from "../operation/changes.ts";

/** A provider that answers with one of these has not looked at the request. */
const refusedStatuses = new Map([
  [401, "provider_unauthorised"],
  [403, "provider_forbidden"],
  [429, "provider_rate_limited"],
]);

const maxIdLength = 512;

export function replyScope(scope: Scope, reply: Reply): Scope {
  return {
    ...scope,
    result: reply.result,
    http: { status: reply.status },
    error: reply.kind === "error" ? { text: reply.text } : undefined,
  };
}

export const proves = (expression: string | undefined, scope: Scope) =>
  expression !== undefined && holds(expression, scope) === true;

export const inconclusive = (reason: string): Observation => ({ finding: "inconclusive", reason });

/** What a reply to a write proves. Whatever no predicate vouches for, or two disagree on, proves nothing. */
export function classify(proof: Proof, reply: Reply, stepScope: Scope): Observation {
  const scope = replyScope(stepScope, reply);
  const failure = proof.failure?.find(({ when }) => proves(when, scope));
  const failed: Observation | undefined = failure && { finding: "failed", reason: failure.reason, say: failure.say };

  if (reply.kind === "error") {
    const refusal = refusedStatuses.get(reply.status);
    return failed ?? (refusal ? { finding: "failed", reason: refusal } : inconclusive("provider_error"));
  }

  const carried = carriedBy(proof, reply, scope);
  const succeeded = reply.kind === "result" && proves(proof.success, scope);
  const pending = reply.kind === "accepted" || proves(proof.pending, scope);
  if ([succeeded, pending, failed].filter(Boolean).length > 1)
    return { ...carried, ...inconclusive("predicates_conflict") };
  if (pending) return { ...carried, finding: "pending", reason: "accepted" };

  const items = proof.items && judgeItems(proof.items, scope);
  if (items) return { ...carried, items, ...findingOfItems(items, { failed, vouched: succeeded || !proof.success }) };
  if (failed) return { ...carried, ...failed };
  // A tool that reports item by item has proved nothing until it has listed some.
  if (succeeded && !proof.items) return { ...carried, finding: "applied" };
  return { ...carried, ...inconclusive("unrecognised_reply") };
}

/** The only parts of a reply that are stored, besides the tool's output. */
function carriedBy(proof: Proof, reply: Reply, scope: Scope): Pick<Observation, "kept" | "reference" | "handle"> {
  return {
    kept: proof.keep && reply.result !== undefined ? pickFields(reply.result, proof.keep) : undefined,
    reference: proof.reference === undefined ? undefined : idFrom(proof.reference, scope),
    handle: reply.kind === "accepted" ? reply.handle : undefined,
  };
}

export function idFrom(expression: string, scope: Scope): string | undefined {
  const result = evaluate(expression, scope);
  if (!result.ok || (typeof result.value !== "string" && typeof result.value !== "number")) return undefined;
  return String(result.value).slice(0, maxIdLength) || undefined;
}

function judgeItems(
  { each, id, success, failure }: NonNullable<Proof["items"]>,
  scope: Scope,
): ItemResults | undefined {
  const listed = evaluate(each, scope);
  if (!listed.ok || !Array.isArray(listed.value) || listed.value.length === 0) return undefined;
  const results: ItemResults = { confirmed: [], failed: [], unresolved: [] };
  for (const [index, item] of listed.value.entries()) {
    const itemScope = { ...scope, item };
    const [good, bad] = [proves(success, itemScope), proves(failure, itemScope)];
    const group = good === bad ? "unresolved" : good ? "confirmed" : "failed";
    results[group].push({ id: idFrom(id, itemScope) ?? `#${index + 1}` });
  }
  return results;
}

/** `vouched` lets `success` guard against a reply that leaves some of the items out. */
function findingOfItems(
  items: ItemResults,
  { failed, vouched }: { failed?: Observation; vouched: boolean },
): Observation {
  const { confirmed, unresolved } = items;
  if (confirmed.length === 0 && unresolved.length === 0) return failed ?? { finding: "failed", reason: "items_failed" };
  if (failed) return inconclusive("predicates_conflict");
  if (confirmed.length === 0) return inconclusive("unrecognised_reply");
  if (items.failed.length > 0 || unresolved.length > 0) return { finding: "mixed", reason: "some_items_not_done" };
  return vouched ? { finding: "applied" } : inconclusive("unrecognised_reply");
}
