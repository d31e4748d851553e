import { isTransportHeader } from "@onceward/contracts";
import { NotSentError } from "@onceward/egress";
import type { Attempt, HeaderMap } from "./attempt.ts";

/** The headers that a mapping set, in lower case. None may route the request or stand in for a credential. */
export function checkedHeaders(headers: HeaderMap | undefined, { credential }: Attempt): HeaderMap | undefined {
  if (!headers) return undefined;
  const entries = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  for (const [name] of entries) {
    if (isTransportHeader(name) || name === "authorization" || name === "cookie" || Object.hasOwn(credential, name)) {
      throw new NotSentError("invalid_request", `A mapping cannot set the header ${name}.`);
    }
  }
  return Object.fromEntries(entries);
}
