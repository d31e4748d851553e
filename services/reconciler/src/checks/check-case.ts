import { type CheckResult, Problem } from "@onceward/contracts";
import type { CaseRow, Reconciler } from "../tables.ts";
import { decideRemedy, decideWait, type History, type Wait } from "./decide.ts";
import { backoffMs } from "./schedule.ts";

/** `result` is missing if the invoker did not answer the check. */
export type CheckOutcome = Wait & { claimed: CaseRow; result?: CheckResult; resent: boolean };

/** Has the invoker look into one operation, and apply the remedy that its findings allow. Never throws. */
export async function checkCase({ bus, log }: Reconciler, claimed: CaseRow): Promise<CheckOutcome> {
  const { org, operation_id: id } = claimed;
  const ask = (name: "checkOperation" | "resendOperation" | "continueOperation") =>
    bus.request(name, { org, id }).catch((err) => {
      // A conflict means that a person or a late answer came first.
      if (!(err instanceof Problem && err.status === 409)) log.warn({ err, operationId: id }, `${name} failed`);
      return undefined;
    });

  const checked = await ask("checkOperation");
  if (!checked) {
    const nextCheckAt = new Date(Date.now() + backoffMs(Date.now() - claimed.state_since.getTime(), Math.random()));
    return { claimed, nextCheckAt, escalation: claimed.escalation, resent: false };
  }

  const remedy = decideRemedy(checked, historyOf(claimed, checked), Date.now());
  const remedied = remedy && (await ask(`${remedy}Operation`));
  const result = remedied ?? checked;
  // A resend that got no answer may have gone out, so it counts. One that a limit held back did not.
  const resent = remedy === "resend" && result.retryAfterMs === undefined;
  const history = { ...historyOf(claimed, result), resends: claimed.resends + Number(resent) };
  return { claimed, result, resent, ...decideWait(result, history, Date.now(), Math.random()) };
}

function historyOf(claimed: CaseRow, result: CheckResult): History {
  return {
    stateSinceMs: result.state === claimed.state ? claimed.state_since.getTime() : Date.parse(result.changedAt),
    resends: claimed.resends,
    lastResendAtMs: claimed.last_resend_at?.getTime(),
  };
}
