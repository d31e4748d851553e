import { setTimeout as sleep } from "node:timers/promises";
import { isJsonObject, type Json, type JsonObject, limits } from "@onceward/contracts";
import { NotSentError } from "@onceward/egress";
import type { Attempt } from "../attempt.ts";
import { maxListingBytes } from "../document.ts";
import { failedAside } from "../failure.ts";
import { jsonOf } from "../response.ts";
import { statelessRevision } from "./handshake.ts";
import { mirrorsOf } from "./mirrored-headers.ts";
import { invalidParams, type Reading, rpcErrorOf } from "./rpc.ts";
import type { Sessions } from "./sessions.ts";

export type ToolListing = { tools: Json[]; revision: string; transport: string };

const pageTimeoutMs = 15_000;
const triesPerPage = 3;

/** One deeply nested tool must not spoil its page, and a bound such as `maximum: 2^63` has to stay a number. */
const reading: Reading = {
  maxBytes: maxListingBytes,
  parse: (text) => (jsonOf(text, 500) === undefined ? undefined : JSON.parse(text)),
};

/** Every page, or a `NotSentError`: part of a listing would look as if tools had been removed. */
export async function listTools(sessions: Sessions, attempt: Attempt): Promise<ToolListing> {
  const tools = new Map<string, Json>();
  const cursors = new Set<string>();
  let characters = 0;
  for (let params: JsonObject = {}; ; ) {
    const { page, nextCursor, session } = await fetchPage(sessions, params, attempt);
    const known = tools.size;
    for (const tool of page) {
      const text = JSON.stringify(tool);
      characters += text.length;
      tools.set(text, tool);
    }
    if (tools.size > limits.toolsPerServer || cursors.size > limits.toolsPerServer || characters > maxListingBytes) {
      throw new NotSentError(
        "handshake_failed",
        `The server lists more than ${limits.toolsPerServer} tools, or 32 MB.`,
      );
    }
    // A cursor that comes round again ends the listing once it brings nothing new.
    if (typeof nextCursor !== "string" || (cursors.has(nextCursor) && tools.size === known)) {
      const { revision, transport } = session;
      const all = [...tools.values()];
      return { tools: revision === statelessRevision ? all.filter(hasValidMirrors) : all, revision, transport };
    }
    cursors.add(nextCursor);
    params = { cursor: nextCursor };
  }
}

async function fetchPage(sessions: Sessions, params: JsonObject, listing: Attempt) {
  for (let tries = 1; ; tries++) {
    const attempt = { ...listing, deadline: Math.min(listing.deadline, performance.now() + pageTimeoutMs) };
    const session = await sessions.ready(attempt);
    const outcome = await sessions.request(session, { method: "tools/list", params, reading }, attempt);
    const result = outcome.kind === "rpc" ? outcome.result : undefined;
    if (Array.isArray(result?.tools)) return { page: result.tools, nextCursor: result.nextCursor, session };
    // An empty cursor is a real one, but some servers use it for "no more" and then refuse it.
    if (params.cursor === "" && rpcErrorOf(outcome)?.code === invalidParams)
      return { page: [], nextCursor: undefined, session };
    const failure = failedAside("the request for its tools", outcome);
    const isSlow = outcome.kind === "ambiguous" && outcome.cause === "timeout";
    if (tries === triesPerPage || isSlow || failure.outcome.reason !== "handshake_failed") throw failure;
    await sleep(100 * tries);
  }
}

/** The specification has a client drop a tool whose `x-mcp-header` is not valid. */
const hasValidMirrors = (tool: Json) =>
  !isJsonObject(tool) || !isJsonObject(tool.inputSchema) || mirrorsOf(tool.inputSchema) !== "invalid";
