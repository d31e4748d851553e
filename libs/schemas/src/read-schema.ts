import querystring from "node:querystring";
import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { estimatePatternSize } from "@onceward/expressions";
import { limitEffort, SchemaProblem } from "./effort.ts";
import {
  anything,
  type Constraints,
  type JsonType,
  jsonTypes,
  lowerBounds,
  nothing,
  type Rule,
  rulesInPlace,
  upperBounds,
} from "./rule.ts";

const maxRules = 10_000;
const maxPatternsSize = 20_000;
const maxNestingInPlace = 24;

/** `patterns` are all the regular expressions that the rules hold, not yet compiled. */
export type ReadSchema = { root: Rule; patterns: Set<string> };

/** Reads each subschema once, however often it is referred to. Keywords such as `$id` and `$async` mean nothing here. */
export function readSchema(document: JsonObject): ReadSchema {
  const rules = new Map<JsonObject, Rule>();
  const patterns = new Set<string>();
  const effort = limitEffort();

  function link(schema: Json | undefined): Rule {
    effort(1);
    if (schema === false) return nothing;
    if (schema === true || schema === undefined || schema === null) return anything;
    if (!isJsonObject(schema)) throw new SchemaProblem("A subschema is neither an object nor a boolean");
    const rule = rules.get(schema) ?? {};
    rules.set(schema, rule);
    if (rules.size > maxRules) throw new SchemaProblem(`The schema has more than ${maxRules} parts`);
    return rule;
  }

  const root = link(document);
  // A Map's iterator also visits what is added on the way, so a long chain of references needs no recursion.
  for (const [schema, rule] of rules) {
    Object.assign(rule, readConstraints(schema), readSubschemas(schema, link));
    if (typeof schema.$ref === "string") rule.allOf = [link(resolve(document, schema.$ref)), ...(rule.allOf ?? [])];
    if (schema.nullable === true && !rule.types) allowNull(rule);
    effort((rule.enum?.length ?? 0) + (rule.required?.length ?? 0));
    for (const pattern of [rule.pattern ?? [], ...(rule.patternProperties?.keys() ?? [])].flat()) patterns.add(pattern);
  }
  const patternsSize = [...patterns].reduce((sum, pattern) => sum + 50 + (estimatePatternSize(pattern) ?? 0), 0);
  if (patternsSize > maxPatternsSize) throw new SchemaProblem("The schema's patterns are too many or too large");
  const heights = new Map<Rule, number>();
  for (const rule of rules.values()) measureNesting(rule, 0, heights);
  return { root, patterns };
}

/** OpenAPI 3.0 writes `nullable` beside a reference or a union. */
function allowNull(rule: Rule): void {
  const { allOf, anyOf, oneOf } = rule;
  if (!allOf && !anyOf && !oneOf) return;
  Object.assign(rule, { allOf: undefined, oneOf: undefined, anyOf: [{ allOf, anyOf, oneOf }, { types: ["null"] }] });
}

function readConstraints(schema: JsonObject): Constraints {
  const constraints: Constraints = {};
  for (const keyword of [...lowerBounds, ...upperBounds]) {
    if (typeof schema[keyword] === "number") constraints[keyword] = schema[keyword];
  }
  for (const keyword of ["pattern", "format", "description"] as const) {
    if (typeof schema[keyword] === "string" && schema[keyword]) constraints[keyword] = schema[keyword];
  }
  // Draft 4 and OpenAPI 3.0 mark a bound as exclusive with a flag.
  if (schema.exclusiveMinimum === true) constraints.exclusiveMinimum = constraints.minimum;
  if (schema.exclusiveMaximum === true) constraints.exclusiveMaximum = constraints.maximum;
  if (typeof schema.multipleOf === "number" && schema.multipleOf > 0) constraints.multipleOf = schema.multipleOf;
  if (schema.uniqueItems === true) constraints.uniqueItems = true;
  if (schema.default !== undefined) constraints.default = schema.default;
  if (Array.isArray(schema.enum)) constraints.enum = schema.enum;
  if (schema.const !== undefined) constraints.enum = [schema.const];
  if (schema.type !== undefined)
    constraints.types = [schema.type, schema.nullable === true ? "null" : []].flat().map(readType);
  return constraints;
}

function readType(written: Json): JsonType {
  const type = jsonTypes.find((name) => typeof written === "string" && name === written.toLowerCase());
  if (!type) throw new SchemaProblem(`A type is not one of ${jsonTypes.join(", ")}`);
  return type;
}

function readSubschemas(schema: JsonObject, link: (schema: Json | undefined) => Rule): Rule {
  const one = (value: Json | undefined) => (value === undefined ? undefined : link(value));
  const list = (value: Json | undefined) => (Array.isArray(value) && value.length > 0 ? value.map(link) : undefined);
  const named = (...maps: (Json | undefined)[]) => {
    const entries = maps.filter(isJsonObject).flatMap((map) => Object.entries(map));
    if (entries.length === 0) return undefined;
    return new Map(entries.map(([name, value]) => [name, link(Array.isArray(value) ? { required: value } : value)]));
  };
  const isOldTuple = Array.isArray(schema.items);
  return {
    properties: named(schema.properties),
    required: Array.isArray(schema.required) ? schema.required.filter((name) => typeof name === "string") : undefined,
    patternProperties: named(schema.patternProperties),
    additionalProperties: one(schema.additionalProperties),
    propertyNames: one(schema.propertyNames),
    dependents: named(schema.dependencies, schema.dependentRequired, schema.dependentSchemas),
    prefixItems: list(isOldTuple ? schema.items : schema.prefixItems),
    items: one(isOldTuple ? schema.additionalItems : schema.items),
    contains: one(schema.contains),
    allOf: list(schema.allOf),
    anyOf: list(schema.anyOf),
    oneOf: list(schema.oneOf),
    not: one(schema.not),
    condition:
      schema.if === undefined ? undefined : { when: link(schema.if), met: link(schema.then), unmet: link(schema.else) },
  };
}

function resolve(document: JsonObject, reference: string): Json {
  const [head, ...tokens] = reference.split("/");
  let target: Json | undefined = head === "#" ? document : undefined;
  for (const token of tokens) {
    const name = querystring.unescape(token).replaceAll("~1", "/").replaceAll("~0", "~");
    const container: JsonObject = typeof target === "object" && target !== null ? (target as JsonObject) : {};
    target = Object.hasOwn(container, name) ? container[name] : undefined;
  }
  if (target === undefined) throw new SchemaProblem("A $ref points outside the schema, or at nothing");
  return target;
}

/** A rule that contains itself without passing through a member would never finish with any value. */
function measureNesting(rule: Rule, depth: number, heights: Map<Rule, number>): number {
  let height = heights.get(rule);
  if (depth + (height ?? 0) > maxNestingInPlace) {
    throw new SchemaProblem(`References and unions are circular, or nested more than ${maxNestingInPlace} deep`);
  }
  height ??= rulesInPlace(rule).reduce(
    (most, inner) => Math.max(most, 1 + measureNesting(inner, depth + 1, heights)),
    0,
  );
  heights.set(rule, height);
  return height;
}
