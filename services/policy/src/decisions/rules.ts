import { type Claims, type Mapping, notTheirs, type Refusal, type Write } from "@onceward/contracts";
import { evaluate, holds, type Scope } from "@onceward/expressions";
import { mentions } from "../mappings/calls.ts";
import { remember } from "../snapshot/remember.ts";
import { refusal } from "./refusals.ts";

/** `name` is its path in the mapping. */
export type Check = { name: string; refuse(scope: Scope): Refusal | undefined };

/**
 * `owns` and the rules, split by whether they need lookups. `owns` comes first: what a rule says about a record
 * would give away that it exists.
 */
export const checksOf = remember(({ owns, rules = [] }: Mapping) => {
  const ownership = (source: string) => ({
    name: "owns",
    source,
    refuse: (scope: Scope) => (holds(source, scope) ? undefined : notTheirs),
  });
  const all = [
    ...(owns === undefined ? [] : [ownership(owns)]),
    ...rules.map(({ deny, ...wording }, index) => ({
      name: `rules.${index}`,
      source: deny,
      refuse(scope: Scope) {
        const denies = holds(deny, scope);
        if (denies === undefined) return refusal("rule_failed");
        return denies ? refusal("denied_by_rule", wording) : undefined;
      },
    })),
  ];
  const needing = (lookups: boolean): Check[] => all.filter(({ source }) => mentions(source, "lookups") === lookups);
  return { beforeLookups: needing(false), afterLookups: needing(true) };
});

/** Undefined if the resource or an amount cannot be worked out: the write could then dodge a lock or a cap. */
export function claimsOf({ resource, caps = [] }: Write, scope: Scope): Claims | undefined {
  const resultOf = (source: string) => {
    const result = evaluate(source, scope);
    return result.ok ? result.value : undefined;
  };
  const amounts = caps.map(({ amount }) => resultOf(amount));
  if (!amounts.every((amount): amount is number => Number.isFinite(amount) && Number(amount) >= 0)) return undefined;
  if (resource === undefined) return { amounts };
  const name = resultOf(resource);
  return typeof name === "string" || typeof name === "number" ? { amounts, resource: String(name) } : undefined;
}
