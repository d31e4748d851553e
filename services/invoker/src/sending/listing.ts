import { type ConnectionVersion, type NotSent, type OutputOf, Problem } from "@onceward/contracts";
import { openChannel } from "@onceward/egress";
import { type Attempt, fetchDocument } from "@onceward/upstream";
import type { Link } from "./links.ts";
import type { Parts } from "./parts.ts";
import { refusalOf } from "./refusal.ts";

const listingTimeoutMs = 90_000;

function problemOf({ reason, detail = reason }: NotSent): Problem {
  const isOurLimit = reason === "rate_limited" || reason === "too_many_at_once";
  return new Problem(isOurLimit ? 429 : reason === "limits_unavailable" ? 503 : 502, reason, detail);
}

/** Runs something that an administrator or the schedule asked for, within the limits for listings. */
export async function withinListingLimits<Result>(
  { limiter, log }: Parts,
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

export function fetchListing(
  parts: Parts,
  connection: ConnectionVersion,
  isDraft: boolean,
): Promise<OutputOf<"fetchListing">> {
  return withinListingLimits(parts, connection, async () => {
    const { kind, url } = connection.config;
    // A draft leaves no mark on the connection that is live.
    const link = isDraft ? parts.links.open(connection) : parts.links.of(connection);
    const seen: { status?: number; error?: unknown } = {};
    try {
      if (kind === "mcp")
        return { url, kind, tools: (await withCredential(link, link.upstream.listTools, seen)).tools };
      const source = openApiUrlOf(connection);
      if (!source) throw new Problem(409, "nothing_to_list", "The connection has no OpenAPI URL.");
      return { url, kind: "openapi", document: await fetchOpenApi(parts, connection, link, source) };
    } catch (error) {
      seen.error = error;
      throw error;
    } finally {
      await (isDraft ? link.close() : parts.attention.observe(connection, seen));
    }
  });
}

export function openApiUrlOf({ config: { openapi } }: ConnectionVersion): URL | null {
  return openapi && /^https?:\/\//i.test(openapi) ? URL.parse(openapi) : null;
}

export function fetchOpenApi(
  { rules }: Parts,
  connection: ConnectionVersion,
  link: Link,
  source: URL,
): Promise<string> {
  if (source.origin === new URL(connection.config.url).origin) {
    return withCredential(link, (attempt) => fetchDocument(link.channel, source, attempt));
  }
  // Another origin sees neither the credential nor the client certificate.
  const channel = openChannel([source.href], { rules });
  return fetchDocument(channel, source, { deadline: performance.now() + listingTimeoutMs, credential: {} }).finally(
    channel.close,
  );
}

/** Tries once more if a token that can be renewed is rejected. `seen` gets the last status. */
export async function withCredential<Result>(
  { credential }: Link,
  run: (attempt: Attempt) => Promise<Result>,
  seen: { status?: number } = {},
): Promise<Result> {
  const attempt: Attempt = {
    deadline: performance.now() + listingTimeoutMs,
    credential: await credential.headers(0),
    onResponse({ status }) {
      seen.status = status;
    },
  };
  return run(attempt).catch(async (error) => {
    if (seen.status !== 401 || !credential.rejected) throw error;
    credential.rejected(attempt.credential);
    return run({ ...attempt, credential: await credential.headers(0) });
  });
}
