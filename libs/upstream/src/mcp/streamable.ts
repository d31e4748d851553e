import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "@onceward/contracts";
import { ambiguous, encodingOf, type Head, type Outcome, type Reader } from "@onceward/egress";
import { type Attempt, aside } from "../attempt.ts";
import { contentTypeOf, isSuccess, textOf } from "../response.ts";
import { type EventStream, readEvents } from "./event-stream.ts";
import { type Endpoint, sendTo } from "./post.ts";
import {
  answeredId,
  answerIn,
  messagesIn,
  nextId,
  type RpcAnswer,
  type RpcOutcome,
  type RpcRequest,
  responseToServer,
  resultReading,
} from "./rpc.ts";

const maxResponsesToServer = 8;
const maxResumptions = 8;

const isEventStream = (head: Head) => isSuccess(head) && contentTypeOf(head).startsWith("text/event-stream");

/** Posts a request over Streamable HTTP, exactly once, and finds its answer in a JSON body or an event stream. */
export async function requestOverHttp(endpoint: Endpoint, request: RpcRequest, attempt: Attempt): Promise<RpcOutcome> {
  const { method, params, headers, reading } = request;
  const id = nextId();
  const listener = listenFor(id, endpoint, request, attempt);
  const { stream } = listener;
  const outcome = await sendTo(endpoint, { jsonrpc: "2.0", id, method, params }, attempt, { headers, reading, stream });
  const read = listener.conclude(outcome);

  // A server with sessions may break off a stream and offer the rest later. Asking for that repeats nothing.
  let { lastEventId, retryMs = 250 } = listener.resumption();
  const resumable = read.kind === "ambiguous" && read.cause === "reset" && "mcp-session-id" in endpoint.headers;
  for (let count = 0; resumable && lastEventId && count < maxResumptions; count++) {
    if (performance.now() + retryMs >= attempt.deadline) break;
    await sleep(retryMs);
    const extras = { headers: { "last-event-id": lastEventId }, reading, stream };
    const resumed = listener.conclude(await sendTo(endpoint, "GET", aside(attempt, attempt.deadline), extras));
    if (resumed.kind === "rpc" && listener.isAnswered()) return resumed;
    if (resumed.kind !== "ambiguous" || resumed.cause !== "reset") break;
    ({ lastEventId = lastEventId, retryMs = retryMs } = listener.resumption());
  }
  return read;
}

function listenFor(id: number, endpoint: Endpoint, { reading = resultReading }: RpcRequest, attempt: Attempt) {
  let answer: RpcAnswer | undefined;
  let events: EventStream | undefined;
  let responses = 0;

  function take(message: JsonObject, head: Head): void {
    if (answeredId(message) === id) answer ??= answerIn(message, head);
    const response = responseToServer(message);
    if (response && responses++ < maxResponsesToServer)
      void sendTo(endpoint, response, aside(attempt, attempt.deadline));
  }

  function openStream(head: Head): Reader {
    const stream = readEvents(({ event = "message", data }) => {
      if (event === "message" && data) for (const message of messagesIn(reading.parse(data))) take(message, head);
    });
    events = stream;
    return (chunk) => {
      stream.feed(chunk);
      return answer !== undefined;
    };
  }

  return {
    stream: (head: Head) => (isEventStream(head) && !encodingOf(head) ? openStream(head) : undefined),
    resumption: () => events?.resumption ?? {},
    isAnswered: () => answer !== undefined,

    conclude(outcome: Outcome): RpcOutcome {
      const isBody = outcome.kind === "response" && outcome.body.length > 0 && isSuccess(outcome);
      if (isBody && isEventStream(outcome)) openStream(outcome)(outcome.body);
      else if (isBody) {
        const messages = messagesIn(reading.parse(textOf(outcome)));
        for (const message of messages) take(message, outcome);
        // A server that could not read the request has no id to answer with.
        const [only] = messages;
        if (!answer && only?.error && only.id == null) return answerIn(only, outcome) ?? outcome;
      }
      if (!answer) events?.finish();
      if (answer) return answer;
      return outcome.kind === "response" && isEventStream(outcome) ? ambiguous("reset") : outcome;
    },
  };
}
