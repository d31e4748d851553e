import { isJsonObject, type Json, type ReadBack, type Reply } from "@onceward/contracts";
import type { Scope } from "@onceward/expressions";
import type { Observation } from "../operation/changes.ts";
import { inconclusive, proves, replyScope } from "./classify.ts";

const findings = ["applied", "failed", "pending", "absent"] as const;
const reasons = { applied: undefined, failed: "provider_failed", pending: "accepted" };
const pagingMarker = /^(has_?(more|next)(_?page)?|next(_?(cursor|token|link|page(_?(token|ur[il]))?))?|truncated)$/i;

/** What a read-back shows. Exactly one predicate must hold. */
export function weigh(readBack: ReadBack, reply: Reply, stepScope: Scope): Observation {
  const scope = replyScope(stepScope, reply);
  if (reply.kind !== "result") {
    // "No such record" can come as a tool's error or a 404. A server that is failing has said nothing.
    const answered = reply.kind === "error" && (reply.status === 200 || reply.status === 404);
    return answered && proves(readBack.absent, { ...scope, result: undefined })
      ? { finding: "absent" }
      : inconclusive("provider_error");
  }

  const [finding, another] = findings.filter((finding) => proves(readBack[finding], scope));
  if (!finding) return inconclusive("unrecognised_reply");
  if (another) return inconclusive("predicates_conflict");
  if (finding !== "absent") return { finding, reason: reasons[finding] };

  const complete = readBack.complete === undefined ? !pointsToMore(reply.result) : proves(readBack.complete, scope);
  return complete ? { finding } : inconclusive("incomplete_page");
}

/** Whether an answer carries one of the usual signs of a further page, at its top or one level down. */
function pointsToMore(result: Json, depth = 2): boolean {
  if (depth === 0 || !isJsonObject(result)) return false;
  return Object.entries(result).some(
    ([name, value]) => (pagingMarker.test(name) && value) || pointsToMore(value, depth - 1),
  );
}
