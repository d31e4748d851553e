import { type Channel, NotSentError } from "@onceward/egress";
import { commonHeaders } from "../attempt.ts";
import { failedAside } from "../failure.ts";

export const maxOAuthBytes = 256 * 1024;

/** The SDK is large, and only a connection with OAuth needs it. */
export const loadSdk = () => import("@modelcontextprotocol/client");

export const oauthFailure = (detail: string) => new NotSentError("credential_unavailable", detail);

/** Lets the SDK's discovery run over the connection's channel, so that the guard sees every URL it is led to. */
export function guardedFetch(channel: Channel, deadline: number) {
  return async (target: string | URL, init: RequestInit = {}): Promise<Response> => {
    const url = new URL(target);
    const outcome = await channel.send({
      origin: url.origin,
      path: url.pathname + url.search,
      method: init.method ?? "GET",
      headers: { ...commonHeaders, ...Object.fromEntries(new Headers(init.headers)) },
      body: init.body?.toString(),
      deadline,
      maxBytes: maxOAuthBytes,
    });
    if (outcome.kind !== "response") throw failedAside("a request about OAuth", outcome);
    const headers = Object.entries(outcome.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(outcome.body.length > 0 ? outcome.body : null, { status: outcome.status, headers });
  };
}

/** The SDK's errors quote the server, so any that is not ours is replaced. */
export const orExplain = (detail: string) => (error: unknown) => {
  throw error instanceof NotSentError ? error : oauthFailure(detail);
};
