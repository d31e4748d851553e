import { hash } from "node:crypto";
import type { ConnectionVersion } from "@onceward/contracts";
import type { Bucket } from "./steps.ts";

export type Want = {
  connection: ConnectionVersion;
  purpose: "call" | "lookup" | "read_back" | "listing";
  timeoutMs: number;
  tool?: { name: string; perMinute: number; perSubjectPerMinute: number; caller: string };
};

/** What one request takes hold of. The first of each list is the connection's own. */
export type Claim = { rates: [Bucket, ...Bucket[]]; slots: [Bucket, ...Bucket[]]; breakers: string[]; pause: string };

const minuteMs = 60_000;
/** A write's intent is committed between taking a slot and using it. */
const slotMarginMs = 5000;

/** Rates outlive an edit of the connection. A breaker does not, since the edit may be the cure. */
export const limitsKey = ({ org, name }: ConnectionVersion) => `onceward:${org}:${name}`;
export const breakerKey = ({ id }: ConnectionVersion, tool?: string) =>
  `onceward:breaker:${id}${tool ? `:${tool}` : ""}`;

export const openBreakersKey = ({ id }: ConnectionVersion) => `onceward:open-breakers:${id}`;

const allBut = (limit: number, parts: number) => limit - Math.floor(limit / parts);

/**
 * Calls and read-backs each leave a tenth of the connection's limits to the other, and no tool takes more than three
 * quarters of the slots. A limit under 10 has no tenth to spare, so there a read-back may exceed it by one.
 */
export function claimOf({ connection, purpose, timeoutMs, tool }: Want): Claim {
  const prefix = limitsKey(connection);
  const rate = (name: string, limit: number) => ({ key: `${prefix}:rate:${name}`, limit, ms: minuteMs });
  const slot = (name: string, limit: number) => ({
    key: `${prefix}:slots:${name}`,
    limit,
    ms: timeoutMs + slotMarginMs,
  });
  // Listings are how drift is noticed, so no amount of other traffic may hold them up.
  if (purpose === "listing") {
    return { rates: [rate("listings", 120)], slots: [slot("listings", 2)], breakers: [], pause: `${prefix}:never` };
  }

  const { perMinute, concurrent } = connection.config.rateLimit;
  const isReadBack = purpose === "read_back";
  const whole = (limit: number) => (isReadBack && limit < 10 ? limit + 1 : limit);
  const side = isReadBack ? "read_backs" : "calls";
  const claim: Claim = {
    rates: [rate("all", whole(perMinute)), rate(side, allBut(perMinute, 10))],
    slots: [slot("all", whole(concurrent)), slot(tool ? `tool:${tool.name}` : purpose, allBut(concurrent, 4))],
    breakers: [breakerKey(connection)],
    pause: `${prefix}:pause`,
  };
  if (!isReadBack) claim.slots.push(slot(side, allBut(concurrent, 10)));
  if (tool) {
    // Redis is not told who the subjects are.
    const caller = hash("sha256", tool.caller, "base64url").slice(0, 22);
    claim.rates.push(rate(`tool:${tool.name}`, tool.perMinute));
    claim.rates.push(rate(`subject:${tool.name}:${caller}`, tool.perSubjectPerMinute));
    claim.breakers.push(breakerKey(connection, tool.name));
  }
  return claim;
}
