import { isJsonObject, type Json, type JsonObject, limits } from "@onceward/contracts";
import type { Head, Outcome } from "@onceward/egress";
import type { Attempt, HeaderMap } from "../attempt.ts";
import { jsonOf, textOf } from "../response.ts";

export type RpcAnswer = { kind: "rpc"; result?: JsonObject; error?: JsonObject } & Head;

/** A plain `response` is one that held no JSON-RPC answer, or whose status is outside 2xx. */
export type RpcOutcome = Outcome | RpcAnswer;

export type RpcRequest = {
  method: string;
  params: JsonObject;
  headers?: HeaderMap;
  /** How to read the answer, if not as a tool's result. */
  reading?: Reading;
};

export type Reading = { maxBytes: number; parse(text: string): Json | undefined };

/** JSON-RPC and a task wrap a result in a few more levels. */
export const resultReading: Reading = {
  maxBytes: limits.replyBytes,
  parse: (text) => jsonOf(text, limits.jsonDepth + 3),
};

/** A way of exchanging messages with a server that has been shaken hands with. */
export type Session = {
  revision: string;
  transport: "streamable_http" | "http_sse";
  /** Whether the server has to remember it. */
  stateful: boolean;
  isOpen(): boolean;
  /** Sends the request at most once. */
  request(request: RpcRequest, attempt: Attempt): Promise<RpcOutcome>;
  close(): Promise<void>;
};

let lastId = 0;
export const nextId = () => ++lastId;

export const initialized = { jsonrpc: "2.0", method: "notifications/initialized" };

/** Revision 2025-03-26 allows a batch wherever one message may stand. */
export const messagesIn = (parsed: Json | undefined) =>
  (Array.isArray(parsed) ? parsed : [parsed]).filter(isJsonObject);

/** An answer has a result or an error. One with both, or neither, proves nothing. */
export function answerIn(message: JsonObject, { status, headers }: Head): RpcAnswer | undefined {
  const result = isJsonObject(message.result) ? message.result : undefined;
  const error = isJsonObject(message.error) ? message.error : undefined;
  return !result === !error ? undefined : { kind: "rpc", status, headers, result, error };
}

export const unsupportedRevision = -32022;
export const invalidParams = -32602;

/** The JSON-RPC error in a reply, whatever its HTTP status. */
export function rpcErrorOf(outcome: RpcOutcome): JsonObject | undefined {
  if (outcome.kind === "rpc") return outcome.error;
  const body = outcome.kind === "response" ? jsonOf(textOf(outcome)) : undefined;
  return isJsonObject(body) && isJsonObject(body.error) ? body.error : undefined;
}

/** The id that a message answers, or NaN. Some servers echo a number as a string. */
export function answeredId({ id, method }: JsonObject): number {
  return method === undefined && (typeof id === "number" || typeof id === "string") ? Number(id) : Number.NaN;
}

/** Onceward lends a server no model, files or user. Of its requests, only a ping is granted. */
export function responseToServer({ id, method }: JsonObject): JsonObject | undefined {
  if (typeof method !== "string" || (typeof id !== "string" && typeof id !== "number")) return undefined;
  if (method === "ping") return { jsonrpc: "2.0", id, result: {} };
  return { jsonrpc: "2.0", id, error: { code: -32601, message: "This client does not take requests" } };
}
