import { Problem } from "@onceward/contracts";
import { backlog } from "@onceward/runtime";

// About a quarter of a second of work. A longer queue adds waiting and no throughput.
const busyAt = 384;
const swampedAt = 2048;
// Calls that wait for a slow provider cost only memory, so there can be many while the service is not busy.
const maxCallsOfOne = 1024;
const shareWhenBusy = 32;

// Made once, since a refusal must cost next to nothing.
const overloaded = new Problem(503, "overloaded", "Too many calls are under way.");

/** Refuses a call before any work is spent on it. An organisation with few calls under way is the last to be refused. */
export function loadShedder(ownWork = backlog) {
  const underWay = new Map<string, number>();

  return async function shedLoad<Result>(org: string, run: () => Promise<Result>): Promise<Result> {
    const [own, work] = [underWay.get(org) ?? 0, ownWork()];
    if (work >= swampedAt || own >= (work >= busyAt ? shareWhenBusy : maxCallsOfOne)) throw overloaded;
    underWay.set(org, own + 1);
    try {
      return await run();
    } finally {
      const left = (underWay.get(org) ?? 1) - 1;
      if (left > 0) underWay.set(org, left);
      else underWay.delete(org);
    }
  };
}
