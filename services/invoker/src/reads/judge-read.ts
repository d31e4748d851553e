import type { Answer, NotSent, Output, Reply, SendResult } from "@onceward/contracts";
import { evaluate, holds, type Scope } from "@onceward/expressions";
import { shapeOutput } from "@onceward/shaping";
import type { Bookmark } from "./cursors.ts";
import { pageAfter } from "./paging.ts";

/** `more` is where a cursor should lead. `lacking` is for the log: the path of a required field. */
export type Judged = { answer: Answer; more?: Bookmark; lacking?: string };

type Read = { output: Output; scope: Scope; from: Bookmark; answeredAt: string };

/** What the model is told of a read that was sent. Of the provider's words, only the shaped output is in it. */
export function judgeRead(sent: Exclude<SendResult, NotSent>, read: Read): Judged {
  if (sent.kind === "ambiguous") {
    const isUnusable = sent.cause === "unreadable" || sent.cause === "too_large";
    return { answer: isUnusable ? invalid(sent.cause) : unavailable(sent.cause) };
  }
  const { reply } = sent;
  if (reply.kind === "accepted") return { answer: unavailable("still_working") };
  return reply.kind === "error" ? { answer: judgeError(reply, read) } : judgeResult(reply, read);
}

function judgeResult({ result, status, headers = {} }: Extract<Reply, { kind: "result" }>, read: Read): Judged {
  const { output, from } = read;
  const scope = { ...read.scope, result, http: { status } };
  const shaped = shapeOutput(output, scope, from.position);
  if (shaped.state === "invalid_response") {
    if (shaped.reason === "list_changed") return { answer: listChanged };
    return { answer: invalid(shaped.reason), lacking: shaped.field };
  }
  // Headers may say where the next page is, but no computed field can show them.
  const next = pageAfter(output, from.page, { ...scope, http: { status, headers } });
  const complete = shaped.complete && next === "none";
  const state = complete ? shaped.state : "ok";
  const asOf = output.asOf === undefined ? read.answeredAt : statedTime(output.asOf, scope);
  const say = complete ? sayWhole(state, from) : "This is only part of what the system holds.";
  const answer: Answer = { state, data: shaped.data, complete, asOf, next: "report", say };
  if (shaped.rest) return { answer, more: { page: from.page, position: shaped.rest } };
  return typeof next === "object" ? { answer, more: { page: next, position: [] } } : { answer };
}

function judgeError({ status, text, result, retryAfterMs }: Extract<Reply, { kind: "error" }>, read: Read): Answer {
  if (status === 401 || status === 403) return { ...unavailable("provider_denied"), next: "hand_off", say: denied };
  if (status === 429) return { ...unavailable("provider_busy"), retryAfterMs };
  const { empty } = read.output;
  if (status < 500 && empty && holds(empty, { ...read.scope, result, error: { text }, http: { status } })) {
    return {
      state: "empty",
      data: null,
      complete: true,
      asOf: read.answeredAt,
      next: "report",
      say: sayWhole("empty", read.from),
    };
  }
  return { ...unavailable("provider_error"), retryAfterMs, ...(status < 500 && { next: "retry_or_hand_off" }) };
}

/** Without the time that the provider should have stated, no claim is made: its data may be far older than its answer. */
function statedTime(source: string, scope: Scope): string | undefined {
  const time = evaluate(`timestamp(${source}\n)`, scope);
  return time.ok ? String(time.value) : undefined;
}

function sayWhole(state: "ok" | "empty", { page, position }: Bookmark): string {
  const isContinued = page.number > 1 || position.length > 0;
  if (state === "empty") return isContinued ? "There is nothing more." : "The system has nothing that matches.";
  return isContinued ? "This is the last part of what the system holds." : "This is what the system shows.";
}

const denied = "The system did not allow that information to be read; a person needs to help.";

const unavailable = (reason: string): Answer => ({
  state: "unavailable",
  reason,
  next: "retry_later",
  say: "That information is not available right now.",
});

const invalid = (reason: string): Answer => ({
  state: "invalid_response",
  reason,
  next: "hand_off",
  say: "The system's answer could not be relied on.",
});

const listChanged: Answer = {
  ...unavailable("list_changed"),
  next: "correct",
  say: "The list changed while it was being read, so it has to be read again from the start.",
  issues: [{ path: ["cursor"], message: "Leave it out to start again" }],
};
