import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { append, collectionOf, isScalar, setMember } from "./members.ts";
import { type Field, planOf } from "./plan.ts";

const allowlists = new WeakMap<string[], { fields: string[] }>();

/**
 * The allowlisted scalars of a value, untrimmed, for expressions to read. What is missing stays missing rather than
 * becoming null, so that a rule about it fails, and denies, instead of quietly not applying.
 */
export function pickFields(value: Json, paths: string[]): Json {
  const allowlist = allowlists.get(paths) ?? { fields: paths };
  allowlists.set(paths, allowlist);
  return paths.length === 0 ? {} : (pick(planOf(allowlist).root, value) ?? null);
}

export function pick(field: Field, value: Json | undefined): Json | undefined {
  if (value === null) return null;
  if (field.each) {
    const { kind, field: inner } = field.each;
    const collection = collectionOf(kind, value);
    if (!collection) return undefined;
    const picked = collection.keys ? {} : [];
    for (const [index, item] of collection.items.entries()) {
      append(picked, collection.keys?.[index], pick(inner, item) ?? null);
    }
    return picked;
  }
  if (!field.members) return isScalar(value) ? value : undefined;
  if (!isJsonObject(value)) return undefined;
  const picked: JsonObject = {};
  for (const name of Object.keys(value)) {
    const member = field.members.get(name);
    const inner = member && pick(member, value[name]);
    if (inner !== undefined) setMember(picked, name, inner);
  }
  return picked;
}
