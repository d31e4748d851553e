import {
  type EndpointName,
  endpoints,
  internalSubjects,
  type OutputOf,
  type ParsedInputOf,
  Problem,
  parseInput,
  type ServiceName,
} from "@onceward/contracts";
import { Empty, type NatsConnection } from "nats";
import type { Log } from "../log.ts";
import { decode, encode } from "./codec.ts";
import type { Envelope, Outcome, RequestInfo } from "./requester.ts";

export type Handlers = {
  [Name in EndpointName]?: (input: ParsedInputOf<Name>, request: RequestInfo) => Promise<OutputOf<Name>>;
};

export type Message = { subject: string; data: Uint8Array; reply?: string };

const maxRequestsInFlight = 2048;
const stillWorkingEveryMs = 2000;

/** Answers other services' requests. */
export function openResponder(nats: NatsConnection, service: ServiceName, log: Log) {
  const working = new Set<string>();
  const heartbeat = setInterval(() => {
    if (!nats.isClosed()) for (const reply of working) nats.publish(reply, Empty);
  }, stillWorkingEveryMs);
  void nats.closed().then(() => clearInterval(heartbeat));

  /** What to tell the caller about an error. Anything but a `Problem` is logged, and its text withheld. */
  function toProblem(err: unknown, endpoint: string): Problem {
    if (err instanceof Problem) return err;
    log.error({ err, endpoint }, "a request failed");
    return new Problem(503, "unavailable", `The ${service} service could not finish the request.`);
  }

  async function answer(name: EndpointName, handler: Handlers[EndpointName], data: Uint8Array): Promise<Uint8Array> {
    try {
      if (working.size > maxRequestsInFlight) throw new Problem(503, "overloaded", `The ${service} service is busy.`);
      const { input, ...request } = await decode<Envelope>(data);
      if (Date.now() > request.deadline) throw new Problem(504, "timed_out", "The request arrived after its deadline.");
      const output = await handler?.(parseInput(endpoints[name].input, input) as never, request);
      return await encode({ output } satisfies Outcome);
    } catch (err) {
      return encode({ problem: toProblem(err, name).toJSON() } satisfies Outcome);
    }
  }

  async function respond(name: EndpointName, handler: Handlers[EndpointName], { reply, data }: Message): Promise<void> {
    // The requester picks the reply subject, and NATS would let the answer land anywhere.
    if (!reply?.startsWith(internalSubjects.inboxes)) return;
    working.add(reply);
    const answered = await answer(name, handler, data);
    working.delete(reply);
    nats.publish(reply, answered);
  }

  return { respond, toProblem };
}
