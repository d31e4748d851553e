import type { NotSentReason, SendResult } from "@onceward/contracts";

/** True for healthy, false for failing, and undefined where the result says nothing either way. */
export type Verdicts = [connection: boolean | undefined, tool: boolean | undefined];

const unreachable = new Set<NotSentReason>(["dns_failed", "connect_failed", "tls_failed", "handshake_failed"]);

/**
 * What a result tells each breaker. Timeouts and server errors count against the tool alone, so that one bad tool
 * cannot cut off the others. A refusal for a business reason is a healthy answer.
 */
export function verdictsOf(result: SendResult): Verdicts {
  switch (result.kind) {
    case "not_sent":
      return [unreachable.has(result.reason) ? false : undefined, undefined];
    case "ambiguous":
      if (result.cause === "reset") return [false, undefined];
      return [undefined, result.cause === "session_lost" ? undefined : false];
    case "answered":
      return [true, result.reply.status < 500];
  }
}
