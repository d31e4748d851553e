import { setTimeout as sleep } from "node:timers/promises";
import { byShare, type Chance } from "../chance.ts";
import type { Write } from "../checker/history.ts";
import { longestDelayMs, timeoutMs } from "../tools.ts";

export type Outcome = { status: number; body: object } | "reset" | "garbled";

export type Request = Omit<Write, "at"> & { key?: string };

const writeFaults = {
  reset_before: 0.015,
  reset_after: 0.025,
  error_before: 0.015,
  error_after: 0.015,
  slow_before: 0.01,
  slow_after: 0.01,
  garbled_after: 0.005,
  throttled: 0.005,
  declined: 0.02,
};
const readFaults = { reset: 0.04, error: 0.04, slow: 0.02 };
const serverError = { status: 500, body: { error: "internal error" } };

export type Books = ReturnType<typeof openBooks>;

/**
 * A provider that does whatever it is asked, as often as it is asked. Only `charge` honours a key. The seed fixes
 * what goes wrong with the nth request for each step of each action, whoever sends it.
 */
export function openBooks(chance: Chance) {
  const received: (Write & { fault?: string })[] = [];
  const effects: Write[] = [];
  const statuses = new Map<string, string>();
  const actionOf = new Map<string, string>();
  const byKey = new Map<string, Outcome>();
  const asked = new Map<string, number>();

  function draw(...labels: string[]): number {
    const nth = (asked.get(labels.join()) ?? 0) + 1;
    asked.set(labels.join(), nth);
    return chance(...labels, nth);
  }

  function finish({ action, step, reference, note }: Request, status: "done" | "declined"): Outcome {
    statuses.set(`${reference} ${step}`, status);
    if (status === "declined") return { status: 422, body: { error: "declined" } };
    effects.push({ action, step, reference, note, at: performance.now() });
    return { status: 200, body: { status, receipt: `${step}-${action}` } };
  }

  function accept(request: Request): Outcome {
    const random = draw("finish", request.action);
    statuses.set(`${request.reference} ${request.step}`, "accepted");
    setTimeout(() => finish(request, random < 0.1 ? "declined" : "done"), random * longestDelayMs);
    return { status: 202, body: { status: "accepted" } };
  }

  function act(request: Request, declined: boolean): Outcome {
    const key = request.step === "charge" ? request.key : undefined;
    const replay = key && byKey.get(key);
    if (replay) return replay;
    if (request.step === "transfer" && !declined) return accept(request);
    const outcome = finish(request, declined ? "declined" : "done");
    if (key) byKey.set(key, outcome);
    return outcome;
  }

  return {
    received,
    effects,

    async write(request: Request): Promise<Outcome> {
      const fault = byShare(writeFaults, draw("write", request.action, request.step));
      actionOf.set(request.reference, request.action);
      received.push({ ...request, fault, at: performance.now() });
      if (fault === "reset_before") return "reset";
      if (fault === "error_before") return serverError;
      if (fault === "throttled") return { status: 429, body: { error: "slow down" } };
      if (fault === "slow_before") await sleep(longestDelayMs);
      const outcome = act(request, fault === "declined");
      if (fault === "slow_after") await sleep(1.5 * timeoutMs);
      if (fault === "reset_after") return "reset";
      if (fault === "garbled_after") return "garbled";
      return fault === "error_after" ? serverError : outcome;
    },

    async find(reference: string, step: string): Promise<Outcome> {
      const action = actionOf.get(reference);
      const fault = byShare(readFaults, draw("find", action ?? "", step));
      // Read before the delay, so that a slow answer is also a stale one.
      const status = statuses.get(`${reference} ${step}`) ?? "absent";
      if (fault === "slow") await sleep(0.8 * timeoutMs);
      if (fault === "reset") return "reset";
      return fault === "error" ? serverError : { status: 200, body: { status, receipt: `${step}-${action}` } };
    },
  };
}
