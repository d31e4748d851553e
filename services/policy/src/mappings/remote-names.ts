import { isJsonObject, type Json, type JsonObject, type MappingVersion } from "@onceward/contracts";
import { evaluate, references, type Scope } from "@onceward/expressions";
import { remember } from "../snapshot/remember.ts";
import { expressionsOf, mainCallsOf, passesThrough } from "./calls.ts";
import { inputOf } from "./model-input.ts";

/** A remote argument that an expression sets. `from` is the one argument of the model's that it is made of, if so. */
type Slot = { path: string[]; source: string; from?: string[] };

const slotsOf = remember(({ mapping }: MappingVersion): Slot[] =>
  mainCallsOf(mapping).flatMap((call) =>
    expressionsOf({ ...call, path: [] }).map(({ path: [section, ...below], source }) => {
      const written = section === "bind" ? below.join(".").split(".") : below.map(String);
      const [only, ...others] = references(source).map((reference) => reference.split("."));
      const from = only?.[0] === "args" && only.length > 1 && others.length === 0 ? only.slice(1) : undefined;
      // Which part of a hand-written request carries a value is no part of its name.
      return { path: call.call.request ? written.slice(1) : written, source, from };
    }),
  ),
);

const startsWith = (path: string[], prefix: string[]) => prefix.every((key, index) => path[index] === key);

/**
 * Each argument that a template takes is known by the first remote argument made of it. Two steps may use one name for
 * different arguments; the second then keeps its own.
 */
const namesOf = remember((version: MappingVersion) => {
  const names: Required<Slot>[] = [];
  for (const { path, source, from } of passesThrough(version.mapping) ? [] : slotsOf(version)) {
    if (from && !names.some((taken) => startsWith(path, taken.path) || startsWith(from, taken.from))) {
      names.push({ path, source, from });
    }
  }
  return names;
});

/** Marks an argument that has no remote name, so that it is not mistaken for a remote one that is spelt the same. */
const unsent = "";

/** What the provider calls the argument at this path of `args`. */
export function remotePathOf(version: MappingVersion, path: string[]): string[] {
  if (passesThrough(version.mapping)) return inputOf(version).remotePathOf(path) ?? [unsent, ...path];
  const name = namesOf(version).find(({ from }) => startsWith(path, from));
  return name ? [...name.path, ...path.slice(name.from.length)] : [unsent, ...path];
}

const hasDefaults = remember(({ pinned }: MappingVersion) => JSON.stringify(pinned).includes('"default":'));

/** The remote's own defaults are filled into `args` alone. Passing `args` as a call spells them out for the remote too. */
export function withRemoteDefaults(version: MappingVersion, args: JsonObject, remoteArgs: JsonObject): JsonObject {
  return passesThrough(version.mapping) && hasDefaults(version)
    ? inputOf(version).validate(args).remoteArgs
    : remoteArgs;
}

/** What a call gives the remote argument at this path, be it from the model, a fixed value or a bind. */
export function remoteValueOf(version: MappingVersion, path: string[], remoteArgs: JsonObject, scope: Scope) {
  if (path[0] === unsent) return valueAt(scope.args, path.slice(1));
  const name = namesOf(version).find((each) => startsWith(path, each.path));
  if (name) return valueAt(scope.args, [...name.from, ...path.slice(name.path.length)]);
  const slot = slotsOf(version).find((each) => startsWith(path, each.path));
  if (!slot) return valueAt(passesThrough(version.mapping) ? remoteArgs : scope.args, path);
  const set = evaluate(slot.source, scope);
  return set.ok ? valueAt(set.value, path.slice(slot.path.length)) : undefined;
}

function valueAt(root: Json | undefined, path: string[]): Json | undefined {
  let value = root;
  for (const key of path) value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}
