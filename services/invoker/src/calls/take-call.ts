import { type Answer, Problem } from "@onceward/contracts";
import { annotate, backlog, type Metrics } from "@onceward/runtime";
import { loadShedder } from "./shed-load.ts";

export type TakeCall = ReturnType<typeof callTaker>;

export function callTaker(metrics: Metrics) {
  const shedLoad = loadShedder();
  const durations = metrics.seconds(
    "onceward_call_duration_seconds",
    "Calls, by the state that they were answered with",
    ["state"],
  );
  const unanswered = metrics.counter("onceward_calls_unanswered_total", "Calls that ended in a problem", ["code"]);
  metrics.gauge("onceward_backlog", "Items that wait for Postgres, Redis or policy", backlog);

  return async function takeCall(org: string, run: () => Promise<Answer>): Promise<Answer> {
    const startedAt = performance.now();
    try {
      const answer = await shedLoad(org, run);
      const { state, reason, operationId } = answer;
      durations.observe({ state }, (performance.now() - startedAt) / 1000);
      annotate({ "onceward.state": state, "onceward.reason": reason, "onceward.operation.id": operationId });
      return answer;
    } catch (error) {
      unanswered.inc({ code: error instanceof Problem ? error.code : "unavailable" });
      throw error;
    }
  };
}
