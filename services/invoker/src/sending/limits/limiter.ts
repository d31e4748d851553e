import { randomBytes } from "node:crypto";
import { type NotSent, type SendResult, serviceActor } from "@onceward/contracts";
import { notSent } from "@onceward/egress";
import type { Log, Outbox } from "@onceward/runtime";
import { type Claim, claimOf, limitsKey, openBreakersKey, type Want } from "./claim.ts";
import type { Counters } from "./counters.ts";
import { createSlotQueues } from "./slot-queue.ts";
import type { Take } from "./steps.ts";
import { verdictsOf } from "./verdicts.ts";

/** A place within the limits. Exactly one of `giveBack` and `finish` is called. */
export type Share = {
  kind: "share";
  giveBack(): void;
  /** Counts one more request against the connection's rate, if it has room. */
  takeAnother(): Promise<boolean>;
  /** Frees the slot and tells the breakers. `pauseMs` is how long the server asked to be left alone. */
  finish(result?: SendResult, pauseMs?: number): void;
};

export type Limiter = ReturnType<typeof createLimiter>;

const maxSlotWaitMs = 2000;
const defaultBreakAfter = 10;
const whoseRate = ["connection", "connection", "tool", "tool for one subject"];

export function createLimiter(counters: Counters, outbox: Pick<Outbox, "record">, log: Log) {
  const queues = createSlotQueues();
  const replica = randomBytes(6).toString("base64url");
  let issued = 0;
  const newId = () => replica + (issued++).toString(36);

  async function tryTake(step: Take, { rates }: Claim): Promise<NotSent | undefined> {
    const taken = await counters.take(step).catch(() => undefined);
    if (!taken) return notSent("limits_unavailable", "The limits cannot be checked, so nothing is sent.", 1000);
    if (taken[0] === "taken") return undefined;
    if (taken[0] === "full") {
      const [, waitMs, bucket] = taken;
      if (bucket >= rates.length) return notSent("too_many_at_once", "Too many requests are under way.", 1000);
      return notSent("rate_limited", `The rate limit of the ${whoseRate[bucket]} is used up.`, waitMs);
    }
    if (taken[0] === "paused") return notSent("rate_limited", "The server asked for a pause.", taken[1]);
    return notSent("breaker_open", "Recent requests failed, so the server is being given a rest.", taken[1]);
  }

  /** Waiting briefly serves a burst better than refusing it. */
  async function waitForSlot(step: Take, claim: Claim, want: Want, busy: NotSent): Promise<NotSent | undefined> {
    const place = queues.join(limitsKey(want.connection));
    if (!place) return busy;
    const until = performance.now() + (want.purpose === "listing" ? 15_000 : Math.min(maxSlotWaitMs, want.timeoutMs));
    let refusal: NotSent | undefined = busy;
    while (refusal?.reason === "too_many_at_once" && performance.now() < until) {
      await place.nextChance();
      refusal = await tryTake(step, claim);
    }
    place.leave();
    return refusal;
  }

  async function give(id: string, want: Want, claim: Claim, keys: string[], result?: SendResult, pauseMs?: number) {
    const { org, name, config } = want.connection;
    const health = result ? verdictsOf(result) : [];
    const verdicts = claim.breakers.flatMap((key, index) => {
      const healthy = health[index];
      return healthy === undefined ? [] : { key, healthy, breakAfter: config.breakAfter ?? defaultBreakAfter };
    });
    const pause = pauseMs && want.purpose !== "listing" ? { key: claim.pause, ms: pauseMs } : undefined;
    // Without Redis the slots expire by themselves.
    const given = counters
      .give({ id, keys, verdicts, pause, openBreakers: openBreakersKey(want.connection) })
      .catch(() => []);
    queues.wakeOne(limitsKey(want.connection));
    for (const [index, change] of (await given).entries()) {
      if (change === "same") continue;
      const tool = verdicts[index]?.key === claim.breakers[0] ? undefined : want.tool?.name;
      const details = { scope: tool ? "tool" : "connection" };
      await outbox
        .record({ org, type: `breaker.${change}`, actor: serviceActor("invoker"), connection: name, tool, details })
        .catch((err) => log.warn({ err, org, connection: name }, `could not record that a breaker ${change}`));
    }
  }

  return {
    /** A refusal uses up nothing. */
    async take(want: Want): Promise<Share | NotSent> {
      const claim = claimOf(want);
      const { rates, slots, breakers, pause } = claim;
      const step = { id: newId(), buckets: [...rates, ...slots], breakers, pause };
      let refusal = await tryTake(step, claim);
      if (refusal?.reason === "too_many_at_once") refusal = await waitForSlot(step, claim, want, refusal);
      if (refusal) return refusal;
      return {
        kind: "share",
        giveBack: () =>
          void give(
            step.id,
            want,
            claim,
            step.buckets.map(({ key }) => key),
          ),
        takeAnother: async () =>
          !(await tryTake({ id: newId(), buckets: rates.slice(0, 2), breakers: [], pause }, claim)),
        finish: (result, pauseMs) =>
          void give(
            step.id,
            want,
            claim,
            slots.map(({ key }) => key),
            result,
            pauseMs,
          ),
      };
    },
  };
}
