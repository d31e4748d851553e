import {
  type InputOf,
  type natsCall,
  natsRequests,
  outcomeNotKnown,
  Problem,
  platformSubjects,
} from "@onceward/contracts";
import type { z } from "zod";
import type { Api } from "./api.ts";
import { toProblem } from "./problem.ts";

/** A connection from `nats` or `@nats-io/transport-node`. You open and close it. */
export type NatsConnection = {
  request(subject: string, data: Uint8Array, options: { timeout: number }): Promise<{ data: Uint8Array }>;
};

/** What a platform can do by either door. */
export type PlatformApi = Pick<Api, "call" | (typeof natsRequests)[number]>;

export type QueuedCall = z.input<typeof natsCall>;

export type NatsOptions = {
  nats: NatsConnection;
  /** How long to wait for a reply; 30 s unless given. NATS does not report that no invoker is listening. */
  timeoutMs?: number;
};

const defaultTimeoutMs = 30_000;

async function request(nats: NatsConnection, subject: string, message: object, timeoutMs: number): Promise<unknown> {
  const reply = await nats
    .request(subject, new TextEncoder().encode(JSON.stringify(message)), { timeout: timeoutMs })
    .catch((error: Error) => {
      throw new Problem(503, "unreachable", `No answer on ${subject} (${error.message}).`);
    });
  const value: unknown = JSON.parse(new TextDecoder().decode(reply.data));
  const problem = toProblem(value);
  if (problem) throw problem;
  return value;
}

export function createNatsApi({ nats, timeoutMs = defaultTimeoutMs }: NatsOptions): PlatformApi {
  function call({ org, ...given }: InputOf<"call">) {
    // No call starts after its caller has stopped waiting.
    const expiresAt = new Date(Date.now() + timeoutMs).toISOString();
    return request(nats, platformSubjects.call(org), { ...given, expiresAt }, timeoutMs).catch((error) => {
      throw error instanceof Problem ? outcomeNotKnown(error) : error;
    });
  }
  const others = natsRequests.map((name) => {
    const ask = ({ org, ...input }: { org: string; wait?: number | string }) =>
      request(nats, platformSubjects.request(org, name), input, timeoutMs + Number(input.wait ?? 0) * 1000);
    return [name, ask];
  });
  return { call, ...Object.fromEntries(others) };
}

/** Resolves once JetStream holds the call, with the `queueSequence` that its result will carry. */
export async function queueCall(
  { nats, timeoutMs = defaultTimeoutMs }: NatsOptions,
  org: string,
  call: QueuedCall,
): Promise<number> {
  const acknowledgement = await request(nats, platformSubjects.queuedCall(org), call, timeoutMs);
  const { seq, error } = acknowledgement as { seq: number; error?: { description: string } };
  if (error) throw new Problem(503, "not_queued", `JetStream refused the call: ${error.description}`);
  return seq;
}
