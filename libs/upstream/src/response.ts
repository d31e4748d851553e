import type { Json, Reply } from "@onceward/contracts";
import type { Head, Response } from "@onceward/egress";
import { parseJson } from "@onceward/json";

/** However long a server asks for, it is tried again within a minute. */
const maxRetryAfterMs = 60_000;
const utf8 = new TextDecoder();

export const isSuccess = ({ status }: { status: number }) => status >= 200 && status < 300;

export const contentTypeOf = ({ headers }: Head) => String(headers["content-type"] ?? "").toLowerCase();

/** Decodes a body in the character set that it declares, and drops a byte order mark. */
export function textOf(response: Response): string {
  const charset = /charset="?([\w-]+)/.exec(contentTypeOf(response))?.[1];
  return (charset && charset !== "utf-8" ? decoderFor(charset) : utf8).decode(response.body);
}

function decoderFor(charset: string): typeof utf8 {
  try {
    return new TextDecoder(charset);
  } catch {
    return utf8;
  }
}

export function jsonOf(text: string, maxDepth?: number): Json | undefined {
  const parsed = parseJson(text, { inexactNumbers: "as_string", maxDepth });
  return parsed.ok ? parsed.value : undefined;
}

export function resultOf(text: string): Json {
  const json = jsonOf(text);
  return json === undefined ? { text } : json;
}

export function retryAfterMsOf({ status, headers }: Head, now = Date.now()): number | undefined {
  const value = headers["retry-after"];
  if ((status !== 429 && status !== 503) || typeof value !== "string") return undefined;
  const waitMs = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return waitMs > 0 ? Math.ceil(Math.min(waitMs, maxRetryAfterMs)) : undefined;
}

export function errorReply(response: Response): Extract<Reply, { kind: "error" }> {
  const text = textOf(response);
  return { kind: "error", status: response.status, text, result: jsonOf(text), retryAfterMs: retryAfterMsOf(response) };
}
