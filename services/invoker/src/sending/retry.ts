import type { OutboundRequest, SendResult } from "@onceward/contracts";

export type NextRequest = { request: OutboundRequest; afterMs: number };

const passingStatuses = new Set([502, 503, 504]);

/** What a read should send next, if anything. `tries` counts the requests made so far. */
export function nextRead(request: OutboundRequest, result: SendResult, tries: number): NextRequest | undefined {
  if (result.kind === "not_sent") return undefined;
  if (result.kind === "ambiguous") {
    const maxTries = result.cause === "session_lost" ? 3 : result.cause === "reset" ? 2 : 1;
    return tries < maxTries ? { request, afterMs: 0 } : undefined;
  }
  const { reply } = result;
  if (reply.kind === "accepted" && reply.handle) {
    return { request: { kind: "poll", handle: reply.handle }, afterMs: Math.min(100 * 2 ** tries, 2000) };
  }
  const isPassing = reply.kind === "error" && passingStatuses.has(reply.status) && !reply.retryAfterMs;
  return isPassing && tries < 2 ? { request, afterMs: 50 + Math.random() * 100 } : undefined;
}
