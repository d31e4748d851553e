import { limits, type OutboundRequest, type Reply, type SendResult } from "@onceward/contracts";
import { ambiguous, type Channel, NotSentError, pathOnOrigin, type Request, type Response } from "@onceward/egress";
import { type Attempt, commonHeaders, type HeaderMap } from "./attempt.ts";
import { checkedHeaders } from "./request-headers.ts";
import { contentTypeOf, errorReply, isSuccess, jsonOf, resultOf, textOf } from "./response.ts";

type HttpRequest = Extract<OutboundRequest, { kind: "http" }>;
type Target = Pick<Request, "origin" | "path" | "method" | "body"> & { headers?: HeaderMap };

const methods = new Set(["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"]);

/** Appends a path to the connection's URL, and keeps the query of both. */
export function pathBelow(base: URL, path: string): string {
  const [pathname = "", ...query] = path.split("?");
  // Servers and proxies resolve dot segments, some after decoding and some with parameters attached.
  const climbs = pathname.split(/\/|%2f|%5c/i).some((segment) => /^(\.|%2e){1,2}(;|$)/i.test(segment));
  if (climbs || !/^\/(?!\/)[!-~]*$/.test(path) || /#/.test(path) || pathname.includes("\\")) {
    throw new NotSentError("invalid_request", "The path would not stay below the connection's URL.");
  }
  const search = [base.search.slice(1), query.join("?")].filter(Boolean).join("&");
  return base.pathname.replace(/\/$/, "") + pathname + (search && `?${search}`);
}

export function sendHttp(channel: Channel, base: URL, request: HttpRequest, attempt: Attempt): Promise<SendResult> {
  const method = request.method.toUpperCase();
  if (!methods.has(method)) throw new NotSentError("invalid_request", "That HTTP method is not supported.");
  const headers = checkedHeaders(request.headers, attempt);
  const path = pathBelow(base, request.path);
  return send(channel, { origin: base.origin, path, method, headers, body: request.body }, attempt);
}

/** An error here is about the poll, and must not be taken for the provider's verdict on the work. */
export async function pollStatusUrl(channel: Channel, { origin }: URL, path: string, attempt: Attempt) {
  const sent = await send(channel, { origin, path, method: "GET" }, attempt);
  if (sent.kind !== "answered") return sent;
  if (sent.reply.kind === "error") return ambiguous("unreadable");
  if (sent.reply.kind === "accepted") sent.reply.handle ??= { kind: "status_url", path };
  return sent;
}

async function send(channel: Channel, target: Target, attempt: Attempt): Promise<SendResult> {
  const { deadline, sendBy, beforeFirstByte, credential, subject } = attempt;
  const headers = {
    ...commonHeaders,
    accept: "application/json, */*;q=0.1",
    ...target.headers,
    ...subject,
    ...credential,
  };
  const request = { ...target, headers, deadline, sendBy, beforeFirstByte, maxBytes: limits.replyBytes };
  const outcome = await (attempt.write ? channel.send(request) : channel.sendFollowing(request));
  if (outcome.kind !== "response") return outcome;
  attempt.onResponse?.(outcome);
  const reply = replyOf(outcome, target);
  return reply ? { kind: "answered", reply } : ambiguous("unreadable");
}

function replyOf(response: Response, target: Target): Reply | undefined {
  if (!isSuccess(response)) return errorReply(response);
  const { status } = response;
  const text = textOf(response);
  if (status === 202) {
    const path = pathOnOrigin(response.headers.location ?? response.headers["operation-location"], target);
    return {
      kind: "accepted",
      status,
      result: resultOf(text),
      handle: path ? { kind: "status_url", path } : undefined,
    };
  }
  // A body that claims to be JSON and is not was cut short or mangled.
  const result = text !== "" && contentTypeOf(response).includes("json") ? jsonOf(text) : resultOf(text);
  return result === undefined ? undefined : { kind: "result", status, result, headers: visibleHeaders(response) };
}

function visibleHeaders({ headers }: Response): HeaderMap {
  const entries = Object.entries(headers).filter(([name]) => name !== "set-cookie");
  return Object.fromEntries(
    entries.map(([name, value]) => [name, Array.isArray(value) ? value.join(", ") : `${value}`]),
  );
}
