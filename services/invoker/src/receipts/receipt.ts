import type { Json, Receipt } from "@onceward/contracts";
import type { Invoker } from "../invoker.ts";
import type { Held } from "../ledger/clock.ts";
import { answerFor } from "../operation/answer.ts";
import { remediesOf } from "../operation/remedies.ts";
import { itemsOf } from "../operation/status.ts";
import { summaryOf } from "../operation/summary.ts";
import { whyWritesAreRefused } from "../remedies/route.ts";

const maxTold = 200;

/** All that is known about an operation, and what may be done about it. */
export async function receiptOf({ store, policy }: Invoker, { operation, clock }: Held): Promise<Receipt> {
  const { id, org, lookups, decision, approval, repeatOf, closed } = operation;
  const told = await store.db
    .selectFrom("answers")
    .select(["at", "state", "reason", "say", "duplicate"])
    .where("operation_id", "=", id)
    .orderBy("at", "desc")
    .limit(maxTold)
    .execute();

  let remedies = remediesOf(operation, clock.now());
  if (remedies.resend.possible || remedies.continue.possible || remedies.compensate.possible) {
    // A receipt is most wanted during an outage, so it does without policy if it must. Each remedy asks again.
    const standing = await policy.standing(org, decision.mappingVersionId).catch(() => ({}));
    remedies = remediesOf(operation, clock.now(), whyWritesAreRefused(standing));
  }

  const answer = answerFor(operation, false);
  return {
    ...summaryOf(operation),
    arguments: operation.arguments,
    lookups,
    decision,
    approval,
    repeatOf,
    compensates: operation.compensates?.operationId,
    compensatedBy: operation.compensatedBy?.operationId,
    closed,
    steps: operation.steps.map(({ name, state, reason, key, endpoint, request, reference, attempts, evidence }) => {
      return {
        name,
        state,
        reason,
        key,
        endpoint,
        request: request as Json | undefined,
        reference,
        attempts,
        evidence,
      };
    }),
    data: answer.data,
    items: itemsOf(operation),
    answer,
    told: told
      .reverse()
      .map(({ at, reason, ...row }) => ({ ...row, at: at.toISOString(), reason: reason ?? undefined })),
    remedies,
  };
}
