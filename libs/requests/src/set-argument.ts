import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { flattenSchema, propertiesOf } from "./flatten-schema.ts";
import { Unbuildable } from "./unbuildable.ts";

/**
 * A copy of `values` with `value` at `path`, whatever was there: `a.b` reaches into an object and `a[].b` into each
 * item of a list. Only `root`, the schema, can make a dot part of a name; what the model sent never moves a bind.
 */
export function setArgument(values: JsonObject, path: string, value: Json, root: JsonObject = {}): JsonObject {
  function setBelow(target: Json | undefined, path: string, schema: Json | undefined): JsonObject {
    const declared = propertiesOf(flattenSchema(schema, root));
    const object = isJsonObject(target) ? target : {};
    const { key, isList, rest } = firstStep(path, declared);
    const withKey = (inner: Json) =>
      Object.fromEntries([...withoutRivals(object, [key, path], declared), [key, inner]]);
    if (rest === undefined) return withKey(value);

    const inner = Object.hasOwn(object, key) ? object[key] : undefined;
    if (!isList) return withKey(setBelow(inner, rest, declared[key]));
    if (inner === undefined || inner === null) return object;
    if (!Array.isArray(inner)) throw new Unbuildable(`${key} must be a list`);
    const { items } = flattenSchema(declared[key], root);
    return withKey(inner.map((item) => setBelow(item, rest, items)));
  }
  return setBelow(values, path, root);
}

/** The longest declared name that the path starts with, or else all before its first dot. */
function firstStep(path: string, declared: JsonObject): { key: string; isList?: boolean; rest?: string } {
  if (!path.includes(".") || Object.hasOwn(declared, path)) return { key: path };
  const steps = [...path.matchAll(/(\[\])?\./g)].map(({ 0: separator, 1: brackets, index }) => ({
    key: path.slice(0, index),
    isList: brackets !== undefined,
    rest: path.slice(index + separator.length),
  }));
  return steps.findLast(({ key }) => Object.hasOwn(declared, key)) ?? steps[0] ?? { key: path };
}

/** Go and .NET match keys without regard to case, and some servers read a key `a.b` as a path. */
function withoutRivals(object: JsonObject, spellings: [key: string, path: string], declared: JsonObject) {
  const fold = (name: string) => name.toUpperCase().toLowerCase();
  const rivals = spellings.map(fold);
  return Object.entries(object).filter(
    ([name]) => name === spellings[0] || !rivals.includes(fold(name)) || Object.hasOwn(declared, name),
  );
}
