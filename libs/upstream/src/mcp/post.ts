import type { JsonObject } from "@onceward/contracts";
import type { Channel, Outcome, Request } from "@onceward/egress";
import { type Attempt, commonHeaders, type HeaderMap } from "../attempt.ts";
import { type RpcRequest, resultReading } from "./rpc.ts";

/** Where messages go, and the protocol's headers for them. */
export type Endpoint = { channel: Channel; origin: string; path: string; headers: HeaderMap };

type Extras = Pick<RpcRequest, "headers" | "reading"> & Pick<Request, "stream">;

const mediaTypes = { "content-type": "application/json", accept: "application/json, text/event-stream" };

/** Sends one HTTP request to an MCP endpoint. */
export async function sendTo(
  { channel, origin, path, headers }: Endpoint,
  message: JsonObject | "GET" | "DELETE",
  attempt: Attempt,
  extras: Extras = {},
): Promise<Outcome> {
  const isPost = typeof message !== "string";
  const accept = isPost ? mediaTypes : { accept: "text/event-stream" };
  const outcome = await channel.send({
    origin,
    path,
    method: isPost ? "POST" : message,
    body: isPost ? JSON.stringify(message) : undefined,
    headers: { ...commonHeaders, ...extras.headers, ...accept, ...headers, ...attempt.subject, ...attempt.credential },
    maxBytes: (extras.reading ?? resultReading).maxBytes,
    stream: extras.stream,
    deadline: attempt.deadline,
    sendBy: attempt.sendBy,
    beforeFirstByte: attempt.beforeFirstByte,
  });
  if (outcome.kind === "response") attempt.onResponse?.(outcome);
  return outcome;
}
