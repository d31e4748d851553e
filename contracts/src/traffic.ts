import type { Json, JsonObject } from "./json.ts";

/** One request to a customer, without its credential. A write's is stored with the intent and never rebuilt. */
export type OutboundRequest =
  | { kind: "tool"; name: string; arguments: JsonObject; meta?: JsonObject; headers?: Record<string, string> }
  | { kind: "http"; method: string; path: string; headers: Record<string, string>; body?: string }
  /** Asks after work that was accepted earlier. */
  | { kind: "poll"; handle: Handle };

/** How to find accepted work again: an MCP task, or a status URL on the connection's origin. */
export type Handle = { kind: "task"; taskId: string } | { kind: "status_url"; path: string };

/** What a provider answered. It is untrusted and may hold secrets: only allowlisted parts of it are ever kept. */
export type Reply =
  /** `result` is the structured content, else the text parsed as JSON, else `{ text }`. */
  | { kind: "result"; status: number; result: Json; headers?: Record<string, string> }
  /** `isError`, a JSON-RPC error, a failed task, `input_required`, or a status outside 2xx. */
  | { kind: "error"; status: number; text: string; result?: Json; retryAfterMs?: number }
  /** HTTP 202, or an MCP task that has not finished. */
  | { kind: "accepted"; status: number; result?: Json; handle?: Handle };

export type NotSentReason =
  | "address_refused"
  | "dns_failed"
  | "connect_failed"
  | "tls_failed"
  | "handshake_failed"
  | "credential_unavailable"
  | "invalid_request"
  | "breaker_open"
  | "rate_limited"
  | "too_many_at_once"
  | "limits_unavailable"
  | "too_late";

/** No byte of the request left. `detail` is for the administrator, in Onceward's own words. */
export type NotSent = { kind: "not_sent"; reason: NotSentReason; detail?: string; retryAfterMs?: number };

export type SendResult =
  | NotSent
  | { kind: "answered"; reply: Reply }
  | { kind: "ambiguous"; cause: "timeout" | "reset" | "unreadable" | "too_large" | "session_lost" };
