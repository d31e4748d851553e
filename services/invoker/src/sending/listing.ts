import { type ConnectionVersion, type NotSent, type OutputOf, Problem } from "@onceward/contracts";
import { type EgressRules, openChannel } from "@onceward/egress";
import type { Log } from "@onceward/runtime";
import { type Attempt, fetchDocument } from "@onceward/upstream";
import type { Attention } from "./credentials/attention.ts";
import type { Limiter } from "./limits/limiter.ts";
import type { Link, Links } from "./links.ts";
import { refusalOf } from "./refusal.ts";

export type ListingParts = { rules: EgressRules; links: Links; limiter: Limiter; attention: Attention; log: Log };

const listingTimeoutMs = 90_000;

export function problemOf({ reason, detail = reason }: NotSent): Problem {
  const isOurLimit = reason === "rate_limited" || reason === "too_many_at_once";
  return new Problem(isOurLimit ? 429 : reason === "limits_unavailable" ? 503 : 502, reason, detail);
}

/** Runs something that an administrator or the schedule asked for, within the limits for listings. */
export async function withinListingLimits<Result>(
  { limiter, log }: Pick<ListingParts, "limiter" | "log">,
  connection: ConnectionVersion,
  run: () => Promise<Result>,
): Promise<Result> {
  // A slot that a crash leaves behind should not outlast a restart by much, so a long listing outlives its own.
  const share = await limiter.take({ connection, purpose: "listing", timeoutMs: 10_000 });
  if (share.kind === "not_sent") throw problemOf(share);
  try {
    return await run();
  } catch (error) {
    throw error instanceof Problem ? error : problemOf(refusalOf(error, log));
  } finally {
    share.finish();
  }
}

/** A draft gets a link of its own, and leaves no mark on the connection that is live. */
export function fetchListing(parts: ListingParts, connection: ConnectionVersion, isDraft: boolean) {
  return withinListingLimits(parts, connection, async () => {
    const link = isDraft ? parts.links.open(connection) : parts.links.of(connection);
    let status: number | undefined;
    try {
      return await list(parts.rules, connection, link, (head) => {
        status = head.status;
      });
    } finally {
      if (isDraft) void link.close();
      else if (status === 401) await parts.attention(connection, "The server answers HTTP 401 to the credential.");
      else if (status === 200 && connection.config.kind === "mcp") await parts.attention(connection);
    }
  });
}

export async function list(
  rules: EgressRules,
  { config: { kind, url, openapi } }: ConnectionVersion,
  link: Link,
  onResponse: Attempt["onResponse"],
): Promise<OutputOf<"fetchListing">> {
  const deadline = performance.now() + listingTimeoutMs;
  if (kind === "mcp") {
    const { tools } = await withCredential(link, { deadline, onResponse }, link.upstream.listTools);
    return { url, kind, tools };
  }
  const source = openapi && /^https?:\/\//i.test(openapi) ? URL.parse(openapi) : null;
  if (!source) throw new Problem(409, "nothing_to_list", "The connection has no OpenAPI URL.");
  if (source.origin === new URL(url).origin) {
    const fetchIt = (attempt: Attempt) => fetchDocument(link.channel, source, attempt);
    return { url, kind: "openapi", document: await withCredential(link, { deadline, onResponse }, fetchIt) };
  }
  // Another origin sees neither the credential nor the client certificate.
  const channel = openChannel([source.href], { rules });
  const document = await fetchDocument(channel, source, { deadline, credential: {} }).finally(channel.close);
  return { url, kind: "openapi", document };
}

/** Tries once more if a token that can be renewed is rejected. */
export async function withCredential<Result>(
  { credential }: Link,
  { deadline, onResponse }: Omit<Attempt, "credential">,
  run: (attempt: Attempt) => Promise<Result>,
): Promise<Result> {
  let status: number | undefined;
  const attempt: Attempt = {
    deadline,
    credential: await credential.headers(0),
    onResponse(head) {
      status = head.status;
      onResponse?.(head);
    },
  };
  return run(attempt).catch(async (error) => {
    if (status !== 401 || !credential.rejected) throw error;
    credential.rejected(attempt.credential);
    return run({ ...attempt, credential: await credential.headers(0) });
  });
}
