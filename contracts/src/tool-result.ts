import type { Answer, CallState } from "./call.ts";

export const checkOperationTool = "check_operation";

export type ModelAnswer = Omit<Answer, "confirmation">;

/** The part of an answer that a model may read. A field that is added to answers stays out until it is named here. */
export function forModel(answer: Answer): ModelAnswer {
  const { state, reason, next, say, operationId, duplicate, data, complete, cursor, asOf } = answer;
  const { items, issues, retryAfterMs, related } = answer;
  return {
    state,
    reason,
    next,
    say,
    operationId,
    duplicate,
    data,
    complete,
    cursor,
    asOf,
    items,
    issues,
    retryAfterMs,
    related,
  };
}

export const isSuccess = (state: CallState): boolean =>
  state === "ok" || state === "empty" || state === "confirmed_success";

/** Stands in for an answer that never came. A bare error would let the model tell the user that nothing happened. */
export const answerNotKnown: Answer = {
  state: "unknown",
  reason: "outcome_not_known",
  next: "retry_later",
  say: "I could not find out whether that went through; repeating the same call is safe and will tell.",
};
