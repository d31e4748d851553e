import type { Answer } from "@onceward/contracts";
import { notSentRefusal } from "../calls/refusals.ts";
import { currentStep, type Operation } from "./operation.ts";
import { itemsOf, type Status, statusOf } from "./status.ts";

type Advice = Pick<Answer, "next" | "say">;

const dayAndTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeStyle: "short", timeZone: "UTC" });

export const spokenTime = (at: string) => `${dayAndTime.format(new Date(at))} UTC`;

/** What the agent may honestly say about an operation. `duplicate` means that an earlier call began it. */
export function answerFor(operation: Operation, duplicate: boolean): Answer {
  const status = statusOf(operation);
  const { state, reason } = status;
  const done = state === "confirmed_success";
  return {
    state,
    reason,
    operationId: operation.id,
    duplicate,
    data: done ? operation.data : undefined,
    complete: done ? operation.complete : undefined,
    items: state === "not_attempted" ? undefined : itemsOf(operation),
    asOf: operation.settledAt ?? operation.changedAt,
    ...adviceFor(operation, status, duplicate),
  };
}

function adviceFor(operation: Operation, { state, reason, unresolved }: Status, duplicate: boolean): Advice {
  const step = currentStep(operation);
  if (operation.compensatedBy) {
    const tense = operation.compensatedBy.done ? "have since undone" : "are undoing";
    return { next: "explain", say: `Staff ${tense} what was done of this request.` };
  }
  switch (state) {
    case "confirmed_success": {
      if (!duplicate) return { next: "report", say: "This has been done." };
      const when = spokenTime(operation.settledAt ?? operation.changedAt);
      return { next: "report", say: `This was already done on ${when}, and was not done again.` };
    }
    case "confirmed_failure":
      return { next: "retry_or_hand_off", say: step?.say ?? "This did not go through, and nothing was changed." };
    case "in_progress":
      return reason === "awaiting_approval"
        ? { next: "observe", say: "This is waiting for a member of staff to approve it, and has not been done yet." }
        : { next: "observe", say: "This is under way, and is not confirmed yet." };
    case "unknown":
      return {
        next: "observe",
        say: "It is not yet known whether this went through; it is being checked, so do not try again.",
      };
    case "partial":
      return {
        next: "report_each",
        say: `Only part of this has been done${unresolved ? "; staff will follow up on the rest" : ""}.`,
      };
    case "not_attempted": {
      if (operation.approval)
        return { next: "explain", say: step?.say ?? "This was not approved, so nothing was done." };
      const { next, say } = notSentRefusal({ reason: reason ?? "not_sent" });
      return { next, say };
    }
  }
}
