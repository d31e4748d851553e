import { type Actor, type Answer, type InputOf, outcomeNotKnown, Problem } from "@onceward/contracts";
import { type Bus, crashPoint } from "@onceward/runtime";

export type Calls = ReturnType<typeof openCalls>;

const restMs = 50;

/** The way to the invoker for calls, by HTTP and MCP alike. */
export function openCalls(bus: Bus) {
  // A refusal must be far cheaper than a call, so once the invoker turns one away the edge does so for a moment.
  const overloaded = new Map<string, Problem>();

  function refuseIfOverloaded(org: string): void {
    const refusal = overloaded.get(org);
    if (refusal) throw refusal;
  }

  return {
    refuseIfOverloaded,

    async forward(call: InputOf<"call">, actor: Actor | undefined): Promise<Answer> {
      const { org } = call;
      refuseIfOverloaded(org);
      const answer = bus.request("call", call, { actor });
      // By the next turn of the event loop the request has been written to NATS.
      setImmediate(crashPoint, "edge_forwarded");
      return answer.catch((error) => {
        if (error instanceof Problem && error.code === "overloaded" && !overloaded.has(org)) {
          overloaded.set(org, outcomeNotKnown(error));
          setTimeout(() => overloaded.delete(org), restMs);
        }
        return rethrowAsNotKnown(error);
      });
    },
  };
}

export function rethrowAsNotKnown(error: unknown): never {
  throw error instanceof Problem ? outcomeNotKnown(error) : error;
}
