import { createHash } from "node:crypto";

/** A number from 0 to 1 for each set of labels. It does not depend on the order of asking, which timing would change. */
export type Chance = (...labels: (string | number)[]) => number;

export const seededChance =
  (seed: number): Chance =>
  (...labels) =>
    createHash("sha256")
      .update([seed, ...labels].join(" "))
      .digest()
      .readUInt32BE() /
    2 ** 32;

export const pick = <Item>(items: readonly Item[], random: number) => items[Math.floor(random * items.length)] as Item;

/** The first name whose share the number falls into, if any. */
export function byShare<Name extends string>(shares: Partial<Record<Name, number>>, random: number): Name | undefined {
  let bound = 0;
  for (const [name, share] of Object.entries<number | undefined>(shares)) {
    bound += share ?? 0;
    if (random < bound) return name as Name;
  }
  return undefined;
}
