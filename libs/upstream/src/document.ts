import type { Channel } from "@onceward/egress";
import { type Attempt, commonHeaders } from "./attempt.ts";
import { failedAside } from "./failure.ts";
import { isSuccess, textOf } from "./response.ts";

export const maxListingBytes = 32 * 1024 * 1024;

/** Fetches an OpenAPI document. Throws a `NotSentError` that explains any failure. */
export async function fetchDocument(channel: Channel, url: URL, attempt: Attempt): Promise<string> {
  const outcome = await channel.sendFollowing({
    origin: url.origin,
    path: url.pathname + url.search,
    method: "GET",
    headers: { ...commonHeaders, accept: "application/json, application/yaml, */*;q=0.1", ...attempt.credential },
    deadline: attempt.deadline,
    maxBytes: maxListingBytes,
  });
  if (outcome.kind !== "response" || !isSuccess(outcome))
    throw failedAside("the request for its OpenAPI document", outcome);
  return textOf(outcome);
}
