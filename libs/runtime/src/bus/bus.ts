import {
  type Actor,
  type Endpoint,
  type EndpointName,
  endpoints,
  type InputOf,
  internalSubjects,
  type OutputOf,
  type ParsedInputOf,
  Problem,
  type ProblemDetails,
  parseInput,
  type ServiceName,
  serviceActor,
} from "@onceward/contracts";
import { ErrorCode, Events, headers, type NatsError, type Subscription } from "nats";
import type { Log } from "../log.ts";
import { decode, encode } from "./codec.ts";
import { connectNats } from "./connect.ts";
import { type ConsumerSpec, consume, type Delivery, ensureStream, type StreamSpec } from "./streams.ts";

/** Who asks, and until when (in epoch milliseconds) they will wait. */
export type RequestInfo = { actor: Actor; deadline: number };

export type Handlers = {
  [Name in EndpointName]?: (input: ParsedInputOf<Name>, request: RequestInfo) => Promise<OutputOf<Name>>;
};

type Message = { subject: string; data: Uint8Array; reply?: string };
type Envelope = RequestInfo & { input: unknown };
type Outcome = { output: unknown } | { problem: ProblemDetails };

export type Bus = Awaited<ReturnType<typeof openBus>>;

const defaultTimeoutMs = 15_000;
const maxRequestsInFlight = 2048;

/** A service's connection to NATS. No other folder imports the client library. */
export async function openBus(url: string, service: ServiceName, log: Log) {
  const nats = await connectNats(url, service);
  const stopping = new AbortController();
  const subscriptions: Subscription[] = [];
  const inFlight = new Set<Promise<unknown>>();
  const reconnectListeners: (() => void)[] = [];
  const self = serviceActor(service);
  let connected = true;

  void (async () => {
    for await (const { type, data } of nats.status()) {
      if (type === Events.Disconnect) connected = false;
      if (type === Events.Reconnect) {
        connected = true;
        for (const listener of reconnectListeners) listener();
      }
      if (type === Events.Disconnect || type === Events.Error) log.warn({ type, data }, "trouble with NATS");
    }
  })();

  /** Stopping waits for all work that is tracked. */
  function track<Result>(work: Promise<Result>): Promise<Result> {
    inFlight.add(work);
    const done = () => inFlight.delete(work);
    work.then(done, done);
    return work;
  }

  /** With a queue, one replica gets each message; without, all do. */
  function subscribe(subject: string, handle: (message: Message) => Promise<void>, queue?: string): () => void {
    const subscription = nats.subscribe(subject, {
      queue,
      callback(err, message) {
        if (err) log.error({ err, subject }, "a subscription failed");
        else track(handle(message)).catch((err) => log.error({ err, subject }, "a message was dropped"));
      },
    });
    if (queue) subscriptions.push(subscription);
    return () => subscription.unsubscribe();
  }

  /** What to tell the caller about an error. Anything but a `Problem` is logged, and its text withheld. */
  function toProblem(err: unknown, endpoint: string): Problem {
    if (err instanceof Problem) return err;
    log.error({ err, endpoint }, "a request failed");
    return new Problem(503, "unavailable", `The ${service} service could not finish the request.`);
  }

  async function answer(name: EndpointName, handler: Handlers[EndpointName], data: Uint8Array): Promise<Uint8Array> {
    try {
      if (inFlight.size > maxRequestsInFlight) throw new Problem(503, "overloaded", `The ${service} service is busy.`);
      const { input, ...request } = await decode<Envelope>(data);
      if (Date.now() > request.deadline) throw new Problem(504, "timed_out", "The request arrived after its deadline.");
      return await encode({ output: await handler?.(parseInput(endpoints[name].input, input) as never, request) });
    } catch (err) {
      return encode({ problem: toProblem(err, name) });
    }
  }

  return {
    subscribe,
    toProblem,
    isConnected: () => connected,

    /** Throws a `Problem`: the handler's own, or a 503 or 504 if the service did not answer. */
    async request<Name extends EndpointName>(
      name: Name,
      input: InputOf<Name>,
      { actor = self, ...options }: Partial<RequestInfo> = {},
    ): Promise<OutputOf<Name>> {
      const { service: target, timeoutMs = defaultTimeoutMs }: Endpoint = endpoints[name];
      if (!connected) throw new Problem(503, "unavailable", "NATS cannot be reached.");
      const now = Date.now();
      const deadline = Math.min(now + timeoutMs, options.deadline ?? Number.POSITIVE_INFINITY);
      const request = await encode({ actor, deadline, input } satisfies Envelope);
      const reply = await nats
        .request(internalSubjects.request(target, name), request, { timeout: Math.max(1, deadline - now) })
        .catch(({ code }: NatsError) => {
          if (code === ErrorCode.Timeout) throw new Problem(504, "timed_out", `The ${target} service did not answer.`);
          if (code === ErrorCode.MaxPayloadExceeded)
            throw new Problem(413, "too_large", "Raise NATS's max_payload to 8MB.");
          throw new Problem(503, "unavailable", `The ${target} service cannot be reached.`);
        });
      const outcome = await decode<Outcome>(reply.data);
      if ("problem" in outcome) throw Problem.from(outcome.problem);
      return outcome.output as OutputOf<Name>;
    },

    serve(handlers: Handlers): void {
      for (const [name, handler] of Object.entries(handlers)) {
        const respond = async ({ reply, data }: Message) => {
          // The requester picks the reply subject, and NATS would let the answer land anywhere.
          if (!reply?.startsWith(internalSubjects.inboxes)) return;
          nats.publish(reply, await answer(name as EndpointName, handler, data));
        };
        subscribe(internalSubjects.request(service, name), respond, service);
      }
    },

    /** Fire and forget. A stream drops a second message with the same `id` inside its duplicate window. */
    publish(subject: string, data: Uint8Array, id?: string): void {
      const withId = id === undefined ? undefined : headers();
      withId?.set("Nats-Msg-Id", id as string);
      nats.publish(subject, data, { headers: withId });
    },

    ensureStream: (spec: StreamSpec) => ensureStream(nats, spec),

    consume(spec: ConsumerSpec, handle: (delivery: Delivery) => Promise<void>): Promise<void> {
      const onReconnect = (listener: () => void) => void reconnectListeners.push(listener);
      return consume({ nats, log, stopped: stopping.signal, onReconnect }, spec, (delivery) => track(handle(delivery)));
    },

    /** Resolves once the server has seen everything sent so far, subscriptions included. */
    flush: () => nats.flush(),

    /** Takes no more work, and waits for what is under way. Requests can still be made. */
    async drain(): Promise<void> {
      stopping.abort();
      if (connected) await Promise.allSettled(subscriptions.map((subscription) => subscription.drain()));
      while (inFlight.size > 0) await Promise.allSettled(inFlight);
    },

    async close(): Promise<void> {
      if (connected) await nats.flush().catch(() => {});
      await nats.close();
    },
  };
}
