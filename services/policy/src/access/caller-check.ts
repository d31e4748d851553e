import type { Actor } from "@onceward/contracts";
import { LRUCache } from "lru-cache";
import type { Operators } from "./operators.ts";
import { type Principals, rolesIn } from "./principals.ts";

/** Whether a call's actor may still act. `revision` is the organisation's, as read for this decision. */
export type CallerCheck = (actor: Actor, org: string, revision: number) => Promise<boolean>;

/**
 * Taking rights away raises the organisation's revision. So what was read at one revision holds until the next, and
 * a decision learns of a revocation from the read that it makes anyway.
 */
export function openCallerCheck(principals: Principals, operators: Operators): CallerCheck {
  const known = new LRUCache<string, { revision: number; validUntil: Promise<number> }>({ max: 20_000 });

  async function readValidUntil(actor: Actor, org: string): Promise<number> {
    const principal = await principals.of(actor);
    if (!principal || rolesIn(principal, org).length === 0) return 0;
    return principal.expiresAt ? Date.parse(principal.expiresAt) : Number.POSITIVE_INFINITY;
  }

  return async (actor, org, revision) => {
    // NATS answers for its own users.
    if (actor.kind !== "key" && actor.kind !== "person") return true;
    if (operators.includes(actor)) return true;
    const name = `${org} ${actor.id}`;
    let entry = known.get(name);
    if (!entry || entry.revision < revision) {
      entry = { revision, validUntil: readValidUntil(actor, org) };
      known.set(name, entry);
      entry.validUntil.catch(() => known.delete(name));
    }
    return Date.now() < (await entry.validUntil);
  };
}
