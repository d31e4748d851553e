import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { type Budget, evaluate, type Scope } from "@onceward/expressions";
import { append, type Collection, collectionOf, isScalar, memberOf, setMember } from "./members.ts";
import { type Field, isLeaf } from "./plan.ts";

/** A list or map that lies inside no other. It is left empty, to be filled as far as the page allows. */
export type Slot = Collection & { field: Field; target: Json[] | JsonObject };

/** One pass over a result: what it may use, and what it has met. */
export type Projection = {
  scope: Scope;
  budget: Budget;
  maxInnerItems: number;
  maxCharacters: number;
  /** Every value takes a byte at least, so an item with more values than a page has bytes need not be finished. */
  valuesLeft: number;
  slots: Slot[];
  /** How many lists and texts were shortened. */
  cuts: number;
  /** Whether any listed field was there, be it as null. */
  recognised: boolean;
  /** The path of a required field that was not there. */
  lacking?: string;
};

/** What the model may see of a value. `item` is the enclosing item of a list or map, if there is one. */
export function project(field: Field, value: Json | undefined, pass: Projection, item?: Json): Json {
  if (field.shown) pass.valuesLeft--;
  const projected = field.computed ? compute(field.computed, pass, item) : projectByKind(field, value, pass, item);
  if (projected === undefined || projected === null) {
    if (field.required) pass.lacking ??= field.path;
    return null;
  }
  return field.unit ? { value: projected, unit: field.unit } : projected;
}

function projectByKind(field: Field, value: Json | undefined, pass: Projection, item?: Json): Json | undefined {
  if (field.members) return projectObject(field.members, value, pass, item);
  if (value === null) pass.recognised ||= field.shown;
  if (isLeaf(field) && !field.shown) return value == null ? undefined : true;
  if (!field.each) return scalar(value, pass);
  const collection = collectionOf(field.each.kind, value);
  if (!collection) return undefined;
  pass.recognised ||= field.shown;
  const inner = field.each.field;
  const target = collection.keys ? {} : [];
  if (!inner.shown) {
    for (const member of collection.items) if (!pass.lacking) project(inner, member, pass, member);
    return field.shown ? undefined : true;
  }
  if (item === undefined) pass.slots.push({ ...collection, field: inner, target });
  else {
    for (const [index, member] of collection.items.entries()) {
      if (index === pass.maxInnerItems || pass.valuesLeft < 0) {
        pass.cuts++;
        break;
      }
      append(target, collection.keys?.[index], project(inner, member, pass, member));
    }
  }
  return target;
}

function projectObject(members: Map<string, Field>, value: Json | undefined, pass: Projection, item?: Json) {
  // Computed fields may be grouped in an object that the provider does not have.
  if (!isJsonObject(value) && ![...members.values()].some(isComputed)) {
    pass.recognised ||= value === null && value !== pass.scope.result;
    for (const member of members.values()) project(member, undefined, pass, item);
    return undefined;
  }
  const object: JsonObject = {};
  for (const [key, member] of members) {
    const projected = project(member, memberOf(value, key), pass, item);
    if (member.shown) setMember(object, member.name ?? key, projected);
  }
  return object;
}

const isComputed = (field: Field): boolean => !!field.computed || [...(field.members?.values() ?? [])].some(isComputed);

function compute(source: string, pass: Projection, item?: Json): Json | undefined {
  const evaluated = evaluate(
    source,
    { ...pass.scope, item: item === undefined ? pass.scope.result : item },
    pass.budget,
  );
  return evaluated.ok && evaluated.value !== null ? scalar(evaluated.value, pass) : undefined;
}

/** An object where a scalar was listed is not shown: nobody has said which of its fields are safe. */
function scalar(value: Json | undefined, pass: Projection): Json | undefined {
  if (!isScalar(value)) return undefined;
  pass.recognised = true;
  if (typeof value !== "string" || value.length <= pass.maxCharacters) return value;
  pass.cuts++;
  // Neither half a character nor half a word, which might be half an amount.
  const kept = value.slice(0, pass.maxCharacters).replace(/[\ud800-\udbff]$/, "");
  const lastSpace = Math.max(kept.lastIndexOf(" "), kept.lastIndexOf("\n"));
  return `${lastSpace > kept.length / 2 ? kept.slice(0, lastSpace + 1) : kept}…`;
}
