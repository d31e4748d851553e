import { setTimeout as sleep } from "node:timers/promises";
import type { Definition, OutboundRequest, SendResult } from "@onceward/contracts";
import { ambiguous, type Head, NotSentError } from "@onceward/egress";
import { crashPoint } from "@onceward/runtime";
import { type Attempt, within } from "@onceward/upstream";
import type { Credential } from "./credentials/credential.ts";
import type { Want } from "./limits/claim.ts";
import type { Share } from "./limits/limiter.ts";
import type { Parts } from "./parts.ts";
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

type Delivery = { parts: Parts; want: Want; options: SendOptions; deadline: number };

type Try = {
  result: SendResult;
  /** The last response, be it to the handshake. */
  head?: Head;
  /** Why there was no credential. */
  error?: unknown;
  /** The server rejected a token, and the next try would have a new one. */
  renewable?: boolean;
};

/** The only place that sends a request a second time. */
export async function deliver(delivery: Delivery, first: OutboundRequest, share: Share): Promise<Try> {
  const { options, deadline } = delivery;
  let request = first;
  let last = await tryOnce(delivery, request, options.sendBy);
  for (let tries = 1; ; tries++) {
    // G5: a write is tried again only if none of it left.
    if (options.write && last.result.kind !== "not_sent") return last;
    // Whoever polls has a schedule of their own.
    if (first.kind === "poll" && last.result.kind === "answered") return last;
    const next = last.renewable && tries === 1 ? { request, afterMs: 0 } : nextRead(request, last.result, tries);
    if (!next || performance.now() + next.afterMs >= deadline) return last;
    if (next.afterMs > 0) await sleep(next.afterMs);
    if (!(await share.takeAnother())) return last;
    request = next.request;
    const again = await tryOnce(delivery, request, options.write ? options.sendBy : deadline);
    // Something was sent, whatever became of this try.
    if (again.result.kind === "not_sent" && last.result.kind !== "not_sent") return { ...last, error: again.error };
    last = again;
  }
}

async function tryOnce(delivery: Delivery, request: OutboundRequest, sendBy: number): Promise<Try> {
  const { parts, want, options, deadline } = delivery;
  const { upstream, credential } = parts.links.of(want.connection);
  let headers: Pick<Attempt, "credential" | "subject">;
  try {
    headers = await within(
      headersFor(delivery, credential),
      deadline,
      "credential_unavailable",
      "No credential came in time.",
    );
  } catch (error) {
    return { result: refusalOf(error, parts.log), error };
  }

  let head: Head | undefined;
  let begun = false;
  const attempt: Attempt = {
    ...headers,
    deadline,
    sendBy,
    write: options.write,
    beforeFirstByte() {
      begun = true;
      if (options.write) crashPoint("after_send_by_check");
    },
    onResponse(response) {
      head = response;
    },
  };
  const result = await upstream.send(request, attempt, options.definition).catch((err) => {
    if (err instanceof NotSentError) return err.outcome;
    parts.log.error({ err }, "a request could not be handled");
    return ambiguous("unreadable");
  });
  const renewable = head?.status === 401 && credential.rejected !== undefined;
  if (renewable) credential.rejected?.(headers.credential);
  // Once a byte has left, nothing below can take that back: not even a redirect that is then refused.
  return { result: begun && result.kind === "not_sent" ? ambiguous("reset") : result, head, renewable };
}

async function headersFor({ parts, want: { connection, timeoutMs, tool }, options }: Delivery, credential: Credential) {
  const { subjectToken } = connection.config;
  const claims = { subject: options.subject, operationId: options.operationId, tool: tool?.name };
  return {
    credential: await credential.headers(timeoutMs),
    subject: subjectToken && (await parts.subjectTokens.header(connection, subjectToken.header, claims)),
  };
}
