import type { NotSent, SendResult } from "@onceward/contracts";
import type { Dispatcher } from "undici";
import { codeOf, NotSentError, notSent } from "./not-sent.ts";

export type Headers = Record<string, string | string[] | undefined>;
export type Head = { status: number; headers: Headers };
export type Response = { kind: "response"; body: Buffer } & Head;
export type Ambiguous = Extract<SendResult, { kind: "ambiguous" }>;
export type Outcome = NotSent | Ambiguous | Response;

/** Takes a body as it arrives. Returns true once it has what it wanted. */
export type Reader = (chunk: Buffer) => boolean;

/** Times are on the clock of `performance.now()`. */
export type Request = {
  origin: string;
  path: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  maxBytes: number;
  deadline: number;
  sendBy?: number;
  /** Runs after the last check. The first byte follows in the same turn of the event loop. */
  beforeFirstByte?: () => void;
  /** May return a reader for the body, which is then not kept. `hangUp` ends the exchange. */
  stream?: (head: Head, hangUp: () => void) => Reader | undefined;
};

export const ambiguous = (cause: Ambiguous["cause"]): Ambiguous => ({ kind: "ambiguous", cause });

/** A stream usually ends just after its answer, and waiting for that keeps the socket. */
const lingerMs = 500;
/** A stream that has no deadline must still begin. */
const endlessHeadersMs = 15_000;

/**
 * Sends one request, once. undici calls `onRequestStart` with a connected socket, immediately ahead of the write.
 * That call is the line between `not_sent` and `ambiguous`, and a request that was given up on never crosses it.
 */
export function exchange(dispatcher: Dispatcher, request: Request): Promise<Outcome> {
  const { origin, path, method, headers, body, maxBytes, deadline, sendBy = deadline } = request;
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    let sending: Dispatcher.DispatchController | undefined;
    let head: Head | undefined;
    let reader: Reader | undefined;
    let settled = false;
    let timer = Number.isFinite(deadline) ? setTimeout(timeOut, deadline - performance.now()) : undefined;

    function settle(outcome: Outcome): void {
      clearTimeout(timer);
      settled = true;
      resolve(outcome);
    }

    function giveUp(outcome: Outcome, controller = sending): void {
      settle(outcome);
      controller?.abort(new Error("Given up"));
    }

    function timeOut(): void {
      giveUp(sending ? ambiguous("timeout") : notSent("connect_failed", `Connecting to ${origin} took too long.`));
    }

    const respond = () => settle({ kind: "response", ...(head as Head), body: Buffer.concat(chunks) });

    dispatcher.dispatch(
      { origin, path, method, headers, body, idempotent: false, headersTimeout: timer ? 0 : endlessHeadersMs },
      {
        onRequestStart(controller) {
          if (sending || settled) return giveUp(ambiguous("reset"), controller);
          if (performance.now() >= Math.min(sendBy, deadline)) {
            return giveUp(notSent("too_late", "The time for sending had passed."), controller);
          }
          sending = controller;
          request.beforeFirstByte?.();
        },
        onResponseStart(_controller, status, headers) {
          if (status < 200) return;
          head = { status, headers };
          reader = request.stream?.(head, () => giveUp(ambiguous("reset")));
        },
        onResponseData(_controller, chunk) {
          bytes += chunk.length;
          if (bytes > maxBytes) return giveUp(ambiguous("too_large"));
          if (settled) return;
          if (!reader) chunks.push(chunk);
          else if (reader(chunk)) {
            respond();
            timer = setTimeout(timeOut, lingerMs);
          }
        },
        onResponseEnd: respond,
        onResponseError: (_controller, error) => settle(sending ? ambiguous("reset") : refusalOf(error)),
      },
    );
  });
}

function refusalOf(error: Error): NotSent {
  if (error instanceof NotSentError) return error.outcome;
  const code = codeOf(error);
  if (code === "UND_ERR_INVALID_ARG") return notSent("invalid_request", "A header or the path is not valid in HTTP.");
  return notSent("connect_failed", `The connection failed before the request was sent (${code}).`);
}
