import { type Actor, type Answer, type InputOf, outcomeNotKnown, Problem } from "@onceward/contracts";
import { type Bus, crashPoint } from "@onceward/runtime";

export function forwardCall(bus: Bus, call: InputOf<"call">, actor: Actor | undefined): Promise<Answer> {
  const answer = bus.request("call", call, { actor });
  // By the next turn of the event loop the request has been written to NATS.
  setImmediate(crashPoint, "edge_forwarded");
  return answer.catch(rethrowAsNotKnown);
}

export function rethrowAsNotKnown(error: unknown): never {
  throw error instanceof Problem ? outcomeNotKnown(error) : error;
}
