import { type Issue, isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { checkConstraints, listValues } from "./check-constraints.ts";
import { missing } from "./check-value.ts";
import { admits } from "./rule.ts";
import { defaultOf, type Member, type Place, type Shape, type Shaping, shapeOf } from "./shape.ts";
import { meansLeftOut, unwrapJsonText } from "./stand-ins.ts";

export type Translating = Shaping & { issues: Issue[]; bound: WeakMap<JsonObject, string[]> };

/** One value twice: under the model's names, as expressions see it, and under the remote's. */
type Translated = { seen: Json; sent: Json };

/** Either side is absent where only the other has the entry, as with a fixed value. */
type Entry = { seen?: [string, Json]; sent?: [string, Json] };

type Path = Issue["path"];

/** Maps the model's arguments back to the remote's, and refuses whatever the model was not offered. */
export function translate(given: Json, place: Place, translating: Translating, path: Path = []): Translated {
  translating.effort(1);
  const shape = shapeOf(place, translating);
  const unwrapped = path.length > 0 ? unwrapJsonText(given, shape, path.length) : undefined;
  if (unwrapped?.ok === false) translating.issues.push({ path, message: unwrapped.detail });
  const value = unwrapped?.ok ? unwrapped.value : given;
  const translated = translateInside(value, shape, translating, path);
  const message = place.overlay?.rule && checkConstraints(shape.constraints, translated.sent, translating.effort);
  if (message && path.length > 0) translating.issues.push({ path, message });
  return translated;
}

function translateInside(value: Json, shape: Shape, translating: Translating, path: Path): Translated {
  const { types } = shape.constraints;
  if (Array.isArray(value) && admits(types, "array")) {
    const items = value.map((item, index) => translate(item, shape.items, translating, [...path, index]));
    return { seen: items.map(({ seen }) => seen), sent: items.map(({ sent }) => sent) };
  }
  if (isJsonObject(value) && admits(types, "object")) return translateObject(value, shape, translating, path);
  // The outline may imply a type that the rule does not state, and then nothing else would look inside this value.
  const message = typeof value === "object" && value !== null && checkConstraints({ types }, value, translating.effort);
  if (message) translating.issues.push({ path, message });
  return { seen: value, sent: value };
}

function translateObject(object: JsonObject, shape: Shape, translating: Translating, path: Path): Translated {
  translating.effort(shape.members.size + shape.withheld.length);
  const entries: Entry[] = [];
  for (const [name, member] of shape.members) {
    entries.push(
      translateMember(name, Object.hasOwn(object, name) ? object[name] : undefined, member, translating, [
        ...path,
        name,
      ]),
    );
  }
  for (const [name, value] of Object.entries(object)) {
    if (!shape.members.has(name)) entries.push(translateExtra(name, value, shape, translating, [...path, name]));
  }
  for (const { remoteName, overlay } of shape.withheld) {
    if (overlay?.narrowing?.fixed !== undefined)
      entries.push({ sent: [remoteName, structuredClone(overlay.narrowing.fixed)] });
  }
  const side = (name: keyof Entry) =>
    Object.fromEntries(entries.map((entry) => entry[name]).filter((pair) => pair !== undefined));
  const sent = side("sent");
  translating.bound.set(
    sent,
    shape.withheld.flatMap(({ remoteName, overlay }) => (overlay?.isBound ? [remoteName] : [])),
  );
  return { seen: side("seen"), sent };
}

function translateMember(
  name: string,
  given: Json | undefined,
  member: Member,
  translating: Translating,
  path: Path,
): Entry {
  const { overlay, remoteName } = member;
  if (given !== undefined && !meansLeftOut(given, member, shapeOf(member, translating))) {
    const { seen, sent } = translate(given, member, translating, path);
    return { seen: [name, seen], sent: [remoteName, sent] };
  }
  if (member.isRequired) {
    translating.issues.push({ path, message: missing });
    return {};
  }
  const ourDefault = overlay?.narrowing?.default;
  if (ourDefault !== undefined) return { seen: [name, ourDefault], sent: [remoteName, structuredClone(ourDefault)] };
  if (overlay?.isSetByServer) return { sent: [remoteName, translate({}, member, translating, path).sent] };
  // The remote applies its own default, so it is not sent; but rules and identity must see it, and bounds must hold.
  const theirDefault = defaultOf(member, translating);
  if (theirDefault === undefined) return {};
  if (theirDefault !== null && overlay?.rule && checkConstraints(overlay.rule, theirDefault, translating.effort)) {
    translating.issues.push({ path, message: missing });
  }
  return { seen: [name, theirDefault] };
}

/** A hidden or bound name gets the very answer that an unknown one gets, so the model learns nothing of it. */
function translateExtra(name: string, value: Json, shape: Shape, translating: Translating, path: Path): Entry {
  translating.effort(10 + shape.members.size + shape.withheld.length);
  // Some servers match keys in any case, so in a map `Owner` could stand in for a bound `owner`.
  const folded = (text: string) => text.toUpperCase().toLowerCase();
  const isDeclared = () =>
    [...shape.members.values(), ...shape.withheld].some(({ remoteName }) => folded(remoteName) === folded(name));
  if (shape.values && name !== "__proto__" && !isDeclared()) {
    const { seen, sent } = translate(value, shape.values, translating, path);
    return { seen: [name, seen], sent: [name, sent] };
  }
  const offered = shape.members.size > 0 ? `The fields here are: ${listValues([...shape.members.keys()])}` : "";
  translating.issues.push({ path, message: `Is not a known field; leave it out. ${offered}`.trim() });
  return {};
}
