import { isJsonObject, type JsonObject, version } from "@onceward/contracts";
import { NotSentError, redirectOf } from "@onceward/egress";
import { type Attempt, aside } from "../attempt.ts";
import { failedAside } from "../failure.ts";
import { isSuccess } from "../response.ts";
import { openEventStream } from "./http-sse.ts";
import { headerValue } from "./mirrored-headers.ts";
import { type Endpoint, sendTo } from "./post.ts";
import { initialized, type RpcOutcome, rpcErrorOf, type Session, unsupportedRevision } from "./rpc.ts";
import { requestOverHttp } from "./streamable.ts";

export const statelessRevision = "2026-07-28";
const earlierRevisions = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"] as const;

const clientInfo = { name: "onceward", version };
const envelope = {
  "io.modelcontextprotocol/protocolVersion": statelessRevision,
  "io.modelcontextprotocol/clientInfo": clientInfo,
  "io.modelcontextprotocol/clientCapabilities": { extensions: { "io.modelcontextprotocol/tasks": {} } },
};
const initialize = {
  method: "initialize",
  params: { protocolVersion: earlierRevisions[0], capabilities: {}, clientInfo },
};

/** Finds the newest revision and transport that the server speaks. Throws a `NotSentError`. */
export async function shakeHands(configured: Endpoint, attempt: Attempt): Promise<Session> {
  const { endpoint, outcome } = await probe(configured, attempt);
  const offered = outcome.kind === "rpc" ? outcome.result?.supportedVersions : undefined;
  if (Array.isArray(offered) && offered.includes(statelessRevision)) return statelessSession(endpoint);
  if (outcome.kind === "not_sent" || hasStatus(outcome, [401, 403, 429])) throw failedAside("the handshake", outcome);

  // Older servers meet the probe with anything from an error to silence, and asking again does no harm.
  const answer = await requestOverHttp(endpoint, initialize, attempt);
  if (!hasStatus(answer, [400, 404, 405])) return streamableSession(endpoint, answer, attempt);
  return eventStreamSession(endpoint, attempt).catch((error: NotSentError) => {
    const detail = `The server speaks neither Streamable HTTP nor HTTP+SSE at that URL. ${error.message}`;
    throw error.outcome?.reason === "handshake_failed" ? new NotSentError("handshake_failed", detail) : error;
  });
}

/** A call never follows a redirect, so the probe finds where one leads, such as from /mcp to /mcp/. */
async function probe(endpoint: Endpoint, attempt: Attempt, triesLeft = 3) {
  const halfway = (performance.now() + attempt.deadline) / 2;
  const discover = { method: "server/discover", params: {} };
  const outcome = await statelessSession(endpoint).request(discover, aside(attempt, halfway));
  const path = outcome.kind === "response" && redirectOf(outcome, { ...endpoint, method: "POST" });
  if (path && triesLeft > 0) return probe({ ...endpoint, path }, attempt, triesLeft - 1);
  if (invitesStatelessRevision(outcome) && triesLeft > 0) return probe(endpoint, attempt, 0);
  return { endpoint, outcome };
}

/** A server may refuse a revision and yet list it, such as in the middle of a deploy. */
function invitesStatelessRevision(outcome: RpcOutcome): boolean {
  const error = rpcErrorOf(outcome);
  const supported = error?.code === unsupportedRevision && isJsonObject(error.data) && error.data.supported;
  return Array.isArray(supported) && supported.includes(statelessRevision);
}

function statelessSession(plain: Endpoint): Session {
  const endpoint = { ...plain, headers: { "mcp-protocol-version": statelessRevision } };
  return {
    revision: statelessRevision,
    transport: "streamable_http",
    stateful: false,
    isOpen: () => true,
    request({ method, params, reading, headers: given }, attempt) {
      const name = params.name ?? params.taskId;
      const headers = {
        ...given,
        "mcp-method": method,
        ...(typeof name === "string" && { "mcp-name": headerValue(name) }),
      };
      const _meta = isJsonObject(params._meta) ? { ...params._meta, ...envelope } : envelope;
      return requestOverHttp(endpoint, { method, params: { ...params, _meta }, headers, reading }, attempt);
    },
    close: async () => {},
  };
}

async function streamableSession(plain: Endpoint, answer: RpcOutcome, opening: Attempt): Promise<Session> {
  const revision = agreedRevision(answer);
  const sessionId = answer.kind === "rpc" ? answer.headers["mcp-session-id"] : undefined;
  const stateful = typeof sessionId === "string";
  const headers = { "mcp-protocol-version": revision, ...(stateful && { "mcp-session-id": sessionId }) };
  const endpoint = { ...plain, headers };
  await confirm(endpoint, opening);
  let latest = opening;
  return {
    revision,
    transport: "streamable_http",
    stateful,
    isOpen: () => true,
    request(request, attempt) {
      latest = attempt;
      return requestOverHttp(endpoint, request, attempt);
    },
    async close() {
      if (stateful)
        await sendTo(endpoint, "DELETE", { credential: latest.credential, deadline: performance.now() + 500 });
    },
  };
}

async function eventStreamSession(source: Endpoint, attempt: Attempt): Promise<Session> {
  const { endpoint, request, close, isOpen } = await openEventStream(source, attempt);
  try {
    const revision = agreedRevision(await request(initialize, attempt));
    await confirm(endpoint, attempt);
    return { revision, transport: "http_sse", stateful: true, isOpen, request, close: async () => close() };
  } catch (error) {
    close();
    throw error;
  }
}

function agreedRevision(answer: RpcOutcome): string {
  const result: JsonObject | undefined = answer.kind === "rpc" ? answer.result : undefined;
  if (!result) throw failedAside("the handshake", answer);
  const revision = earlierRevisions.find((known) => known === result.protocolVersion);
  if (revision) return revision;
  const known = [statelessRevision, ...earlierRevisions].join(", ");
  throw new NotSentError("handshake_failed", `The server offers none of the MCP revisions ${known}.`);
}

async function confirm(endpoint: Endpoint, attempt: Attempt): Promise<void> {
  // Some servers answer a notification with a stream that never ends, or with an error, and then work well.
  const outcome = await sendTo(endpoint, initialized, attempt, {
    stream: (head) => (isSuccess(head) ? () => true : undefined),
  });
  if (outcome.kind !== "response") throw failedAside("the handshake", outcome);
}

const hasStatus = (outcome: RpcOutcome, statuses: number[]) =>
  outcome.kind === "response" && statuses.includes(outcome.status);
