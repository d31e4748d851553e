import { setTimeout as sleep } from "node:timers/promises";
import type { Definition, NotSent, OutboundRequest, SendResult } from "@onceward/contracts";
import { ambiguous, type Head, NotSentError, notSent } from "@onceward/egress";
import { crashPoint, type Log } from "@onceward/runtime";
import { type Attempt, retryAfterMsOf, within } from "@onceward/upstream";
import type { Attention } from "./credentials/attention.ts";
import type { Want } from "./limits/claim.ts";
import type { Share } from "./limits/limiter.ts";
import type { Links } from "./links.ts";
import { refusalOf } from "./refusal.ts";
import { nextRead } from "./retry.ts";

export type SendOptions = {
  write: boolean;
  /** On the clock of `performance.now()`. It is checked just ahead of the socket write. */
  sendBy: number;
  definition?: Definition;
  subject?: string;
  operationId?: string;
};

export type Permit = {
  kind: "permit";
  /** Gives back the share of a permit that was not used. After `send` it does nothing. */
  release(): void;
  /** Works once, never throws, and ends within the timeout that was reserved. */
  send(request: OutboundRequest, options: SendOptions): Promise<SendResult>;
};

export type PermitParts = { links: Links; attention: Attention; log: Log };

/** One try, with the last response that it met, be it to the handshake. */
type Try = { result: SendResult; head?: Head; renewed?: boolean };

export function createPermit(parts: PermitParts, want: Want, share: Share): Permit {
  let spent = false;
  return {
    kind: "permit",
    release() {
      if (!spent) share.giveBack();
      spent = true;
    },
    async send(request, options) {
      if (spent) return notSent("invalid_request", "This permit has been used or released.");
      spent = true;
      const { result, head } = await deliver(parts, want, share, request, options);
      share.finish(result, head && retryAfterMsOf(head));
      if (head?.status === 401) void parts.attention(want.connection, "The server answers HTTP 401 to the credential.");
      else if (head && head.status < 300) void parts.attention(want.connection);
      return result;
    },
  };
}

async function deliver(parts: PermitParts, want: Want, share: Share, first: OutboundRequest, options: SendOptions) {
  const deadline = performance.now() + want.timeoutMs;
  let request = first;
  let last = await tryOnce(parts, want, request, options, deadline);
  for (let tries = 1; ; tries++) {
    // G5: a write is tried again only if none of it left.
    if (options.write && last.result.kind !== "not_sent") return last;
    // Whoever polls has a schedule of their own.
    if (first.kind === "poll" && last.result.kind === "answered") return last;
    const next = last.renewed && tries === 1 ? { request, afterMs: 0 } : nextRead(request, last.result, tries);
    if (!next || performance.now() + next.afterMs >= deadline) return last;
    if (next.afterMs > 0) await sleep(next.afterMs);
    if (!(await share.takeAnother())) return last;
    request = next.request;
    const again = await tryOnce(
      parts,
      want,
      request,
      options.write ? options : { ...options, sendBy: deadline },
      deadline,
    );
    // Something was sent, whatever became of this try.
    if (again.result.kind === "not_sent" && last.result.kind !== "not_sent") return last;
    last = again;
  }
}

async function tryOnce(
  parts: PermitParts,
  want: Want,
  request: OutboundRequest,
  options: SendOptions,
  deadline: number,
): Promise<Try> {
  const { write, sendBy, definition } = options;
  let head: Head | undefined;
  let begun = false;
  try {
    const { upstream, credential } = parts.links.of(want.connection);
    const attempt: Attempt = {
      deadline,
      write,
      sendBy,
      credential: await within(credential.headers(want.timeoutMs), deadline, "credential_unavailable", slowCredential),
      beforeFirstByte() {
        begun = true;
        if (write) crashPoint("after_send_by_check");
      },
      onResponse(response) {
        head = response;
      },
    };
    const result = await upstream.send(request, attempt, definition).catch((err): SendResult => {
      if (err instanceof NotSentError && !begun) return err.outcome;
      parts.log.error({ err }, "a request could not be handled");
      return ambiguous("unreadable");
    });
    const renewed = head?.status === 401 && credential.rejected !== undefined;
    if (renewed) credential.rejected?.(attempt.credential);
    // A redirect that is then refused, for one, has sent something.
    return { result: begun && result.kind === "not_sent" ? ambiguous("reset") : result, head, renewed };
  } catch (err) {
    return { result: begun ? ambiguous("unreadable") : (refusalOf(err, parts.log) satisfies NotSent) };
  }
}

const slowCredential = "The credential could not be had in time.";
