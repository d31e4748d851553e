import type { Json, JsonObject } from "@onceward/contracts";
import { listValues } from "../check-constraints.ts";
import { admits, type JsonType, jsonTypes, typeOf } from "../rule.ts";
import { allowsNull, defaultOf, type Member, type Place, type Shape, type Shaping, shapeOf } from "../shape.ts";
import { jsonTextKey, leftOutWord, needsLeftOutWord } from "../stand-ins.ts";
import type { Dialect } from "./dialects.ts";
import { describe, writeConstraints } from "./write-constraints.ts";

/** `optionals` and `unions` count parameters, which Anthropic's strict mode limits for a whole request. */
export type Written = { schema: JsonObject; optionals: number; unions: number };

type Writing = Shaping & {
  dialect: Dialect;
  maxDepth: number;
  /** The shapes being written, outermost first. To meet one again is to have gone round a cycle. */
  open: Shape[];
  used: { size: number; enumValues: number; enumCharacters: number; optionals: number; unions: number };
};

// All are inside OpenAI's strict limits, which are the tightest that any provider states.
const deepest = 8;
const maxSize = 100_000;
const sizeOfSchema = 100;
const maxEnumValues = 500;
const maxEnumCharacters = 14_000;

/** Writes references in place, as deep as the size limit allows. What lies deeper is still validated on the call. */
export function writeSchema(root: Shape, dialect: Dialect, shaping: Shaping): Written {
  for (let maxDepth = deepest; ; maxDepth--) {
    const used = { size: 0, enumValues: 0, enumCharacters: 0, optionals: 0, unions: 0 };
    const notes: string[] = [];
    const object = writeObject(root, { ...shaping, dialect, maxDepth, open: [root], used }, notes);
    const schema = { ...object, ...(notes.length > 0 && { description: describe(undefined, notes) }) };
    if (used.size <= maxSize || maxDepth === 1) return { schema, optionals: used.optionals, unions: used.unions };
  }
}

function writePlace(place: Place, writing: Writing, member?: Member): JsonObject {
  const { dialect, used } = writing;
  if (used.size > maxSize && writing.maxDepth > 1) return {};
  const shape = shapeOf(place, writing);
  const notes: string[] = [];
  const variants = writeVariants(shape, writing, notes);
  let isNullable = allowsNull(shape);
  if (dialect.requiresAll && member && !member.isRequired) {
    isNullable = true;
    if (needsLeftOutWord(member, shape)) variants.push(leftOutVariant(writing, notes));
  }
  const schema = unite(variants, isNullable, dialect);
  const byDefault = defaultOf(place, writing);
  if (byDefault !== undefined && JSON.stringify(byDefault).length <= 200 && (byDefault !== null || isNullable)) {
    if (dialect.keywords.includes("default")) schema.default = byDefault;
    else if (byDefault !== null) notes.push(`Default: ${JSON.stringify(byDefault)}.`);
  }
  const description = describe(shape.constraints.description, notes);
  used.size += sizeOfSchema + description.length;
  if (schema.anyOf || Array.isArray(schema.type)) used.unions++;
  return description ? { ...schema, description } : schema;
}

function leftOutVariant({ used }: Writing, notes: string[]): JsonObject {
  notes.push(`Pass "${leftOutWord}" to leave it out; null is sent as null.`);
  return ++used.enumValues <= 2 * maxEnumValues ? { type: "string", enum: [leftOutWord] } : { type: "string" };
}

/** One schema for each type that the value may have, null aside. None if it may be anything and the dialect can say so. */
function writeVariants(shape: Shape, writing: Writing, notes: string[]): JsonObject[] {
  const { types, enum: allowed } = shape.constraints;
  if (!types && writing.dialect.hasOpenValues) return [];
  const possible = jsonTypes.filter((type) => {
    if (type === "null" || !admits(types, type) || (type === "integer" && admits(types, "number"))) return false;
    return types ? (allowed?.some((value) => admits([type], typeOf(value))) ?? true) : type !== "array";
  });
  // Every dialect needs some type, even for a value that can only be null.
  return (possible.length > 0 ? possible : (["string"] as const)).map((type) =>
    writeVariant(shape, type, writing, notes),
  );
}

function writeVariant(shape: Shape, type: JsonType, writing: Writing, notes: string[]): JsonObject {
  const own = { type, ...writeConstraints(shape.constraints, type, writing.dialect, notes) };
  if (type !== "object" && type !== "array") return { ...own, ...writeEnum(shape, type, writing, notes) };
  const isCut = writing.open.length >= writing.maxDepth || writing.open.includes(shape);
  const isIndescribable =
    type === "object" && (shape.values || (writing.dialect.isOpenApi && shape.members.size === 0));
  if (!writing.dialect.hasOpenValues && (isCut || isIndescribable)) return writeJsonText(shape, writing);
  if (isCut) return type === "array" ? { ...own, items: {} } : own;
  const inside = { ...writing, open: [...writing.open, shape] };
  return type === "array" ? { ...own, items: writePlace(shape.items, inside) } : writeObject(shape, inside, notes);
}

function writeObject(shape: Shape, writing: Writing, notes: string[]): JsonObject {
  const { dialect, used } = writing;
  const members = [...shape.members].filter(([, member]) => !isAllTheServers(member, writing));
  const required = members.filter(([, member]) => dialect.requiresAll || member.isRequired).map(([name]) => name);
  used.optionals += members.length - required.length;
  if (shape.choices?.every((names) => names.length > 0)) {
    notes.push(`Needs one of: ${[...new Set(shape.choices.map((names) => names.join(" and ")))].join("; ")}.`);
  }
  const schema: JsonObject = {
    type: "object",
    properties: Object.fromEntries(members.map(([name, member]) => [name, writePlace(member, writing, member)])),
  };
  if (required.length > 0 || dialect.requiresAll) schema.required = required;
  if (!dialect.isOpenApi)
    schema.additionalProperties = shape.values && dialect.hasOpenValues ? writePlace(shape.values, writing) : false;
  return schema;
}

function isAllTheServers(member: Member, writing: Writing): boolean {
  if (!member.overlay?.isSetByServer || member.isRequired) return false;
  const { members, values } = shapeOf(member, writing);
  return !values && [...members.values()].every((inner) => isAllTheServers(inner, writing));
}

function writeJsonText(shape: Shape, { dialect, used }: Writing): JsonObject {
  const fields = shape.members.size > 0 ? [`Its fields: ${listValues([...shape.members.keys()])}.`] : [];
  const description = describe("The whole value, written as JSON.", fields);
  used.size += sizeOfSchema + description.length;
  return {
    type: "object",
    properties: { [jsonTextKey]: { type: "string", description } },
    required: [jsonTextKey],
    ...(!dialect.isOpenApi && { additionalProperties: false }),
  };
}

function writeEnum({ constraints }: Shape, type: JsonType, { dialect, used }: Writing, notes: string[]): JsonObject {
  const values = [...new Set(constraints.enum?.slice(0, maxEnumValues + 1))].filter((value) =>
    admits([type], typeOf(value)),
  );
  if (values.length === 0) return {};
  const characters = values.reduce<number>((sum, value) => sum + String(value).length, 0);
  const fits =
    used.enumValues + (constraints.enum?.length ?? 0) < maxEnumValues &&
    used.enumCharacters + characters <= maxEnumCharacters;
  if (!fits || (dialect.isOpenApi && (type !== "string" || values.includes("")))) {
    notes.push(`One of: ${listValues(constraints.enum ?? [], 20)}.`);
    return {};
  }
  // Null may be added to the list.
  used.enumValues += values.length + 1;
  used.enumCharacters += characters;
  return { enum: values };
}

function unite(variants: JsonObject[], isNullable: boolean, dialect: Dialect): JsonObject {
  const [only] = variants;
  if (!only) return {};
  if (dialect.isOpenApi)
    return { ...(variants.length > 1 ? { anyOf: variants } : only), ...(isNullable && { nullable: true }) };
  if (variants.length > 1) return { anyOf: isNullable ? [...variants, { type: "null" }] : variants };
  if (!isNullable) return only;
  const allowed = only.enum as Json[] | undefined;
  return { ...only, type: [only.type ?? null, "null"], ...(allowed && { enum: [...allowed, null] }) };
}
