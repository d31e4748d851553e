import { type Ambiguous, NotSentError } from "@onceward/egress";
import type { RpcOutcome } from "./mcp/rpc.ts";
import { retryAfterMsOf } from "./response.ts";

const causes: Record<Ambiguous["cause"], string> = {
  timeout: "did not answer in time",
  reset: "closed the connection",
  unreadable: "sent something unreadable",
  too_large: "sent too much",
  session_lost: "forgot the session",
};

/** Explains why a handshake, a listing or a token request failed. It never quotes the server. */
export function failedAside(request: string, outcome: RpcOutcome): NotSentError {
  const failed = (what: string, advice = "") =>
    new NotSentError("handshake_failed", `The server ${what} on ${request}. ${advice}`.trim());
  if (outcome.kind === "not_sent") return NotSentError.from(outcome);
  if (outcome.kind === "ambiguous") return failed(causes[outcome.cause]);
  if (outcome.kind === "rpc") {
    const code = outcome.error?.code;
    return failed(typeof code === "number" ? `answered with JSON-RPC error ${code}` : causes.unreadable);
  }
  const { status } = outcome;
  if (status === 401 || status === 403) {
    const advice = "Check the connection's `auth`, and what that credential may do.";
    return new NotSentError("credential_unavailable", `The server answered HTTP ${status} on ${request}. ${advice}`);
  }
  if (status === 429) {
    return new NotSentError(
      "rate_limited",
      `The server answered HTTP 429 on ${request}.`,
      retryAfterMsOf(outcome) ?? 1000,
    );
  }
  if (status >= 300 && status < 400) return failed("redirected", "Configure the address that it redirects to.");
  return failed(`answered HTTP ${status}`, status < 500 ? "Check the path of the URL." : "");
}
