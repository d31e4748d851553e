import type { NotSent } from "@onceward/contracts";
import type { Ambiguous, Channel } from "@onceward/egress";
import { commonHeaders, type HeaderMap } from "./attempt.ts";

/** Asks for a URL and reads only the status, to see whether it can be reached. */
export function probe(channel: Channel, url: URL, credential: HeaderMap): Promise<NotSent | Ambiguous | number> {
  const headers = { ...commonHeaders, ...credential };
  return channel.statusOf({
    origin: url.origin,
    path: url.pathname + url.search,
    method: "GET",
    headers,
    deadline: performance.now() + 10_000,
  });
}
