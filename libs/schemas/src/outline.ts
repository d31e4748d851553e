import { canonicalJson } from "@onceward/json";
import type { Effort } from "./effort.ts";
import {
  admits,
  anything,
  type Constraints,
  jsonTypes,
  lowerBounds,
  nothing,
  type Rule,
  typeOf,
  upperBounds,
} from "./rule.ts";

/**
 * One level of a rule with its unions and intersections merged, which is all that model APIs can take.
 * It may allow more than the rule does, so calls are still checked against the rule.
 */
export type Outline = {
  constraints: Constraints;
  properties: Map<string, Rule>;
  required: Set<string>;
  /** For the keys of a declared map. `nothing` where the schema itself says that there are no others. */
  values?: Rule;
  items?: Rule;
  /** Sets of properties of which the union needs one. */
  choices?: string[][];
};

export type Outlines = Map<Rule, Outline>;

export function outlineOf(rule: Rule, known: Outlines, effort: Effort): Outline {
  const cached = known.get(rule);
  if (cached) return cached;
  const of = (inner: Rule) => {
    const outline = outlineOf(inner, known, effort);
    effort(5 + outline.properties.size + outline.required.size + (outline.constraints.enum?.length ?? 0));
    return outline;
  };
  const { allOf = [], anyOf, oneOf, condition, dependents } = rule;
  const unions = [anyOf, oneOf].flatMap((branches) => (branches ? [either(branches.map(of))] : []));
  const outline = all([ownOutline(rule), ...allOf.map(of), ...unions]);
  for (const conditional of [condition?.met ?? [], condition?.unmet ?? [], ...(dependents?.values() ?? [])].flat()) {
    for (const [name, property] of of(conditional).properties) {
      if (!outline.properties.has(name)) outline.properties.set(name, property);
    }
  }
  effort(20 + outline.properties.size);
  known.set(rule, outline);
  return outline;
}

function ownOutline(rule: Rule): Outline {
  const { properties = new Map(), patternProperties, additionalProperties, prefixItems = [], items } = rule;
  const mapValues = [...(patternProperties?.values() ?? []), additionalProperties ?? nothing];
  const isMap = mapValues.some((values) => values !== nothing) || additionalProperties === nothing;
  return {
    constraints: { ...rule, types: rule.types ?? (rule.enum && [...new Set(rule.enum.map(typeOf))]) },
    properties,
    required: new Set(rule.required),
    values: isMap ? join("anyOf", mapValues) : undefined,
    items: join("anyOf", [...prefixItems, items]),
  };
}

function join(keyword: "allOf" | "anyOf", rules: (Rule | undefined)[]): Rule | undefined {
  const distinct = [...new Set(rules)].filter((rule) => rule !== undefined);
  const telling = distinct.filter((rule) => rule !== (keyword === "allOf" ? anything : nothing));
  return telling.length > 1 ? { [keyword]: telling } : (telling[0] ?? distinct[0]);
}

function joinMembers(
  keyword: "allOf" | "anyOf",
  outlines: Outline[],
): Pick<Outline, "properties" | "values" | "items"> {
  const byName = new Map<string, Rule[]>();
  for (const [name, rule] of outlines.flatMap(({ properties }) => [...properties])) {
    if (!byName.get(name)?.push(rule)) byName.set(name, [rule]);
  }
  return {
    properties: new Map([...byName].map(([name, rules]) => [name, join(keyword, rules) ?? anything])),
    values: join(
      keyword,
      outlines.map(({ values }) => values),
    ),
    items: join(
      keyword,
      outlines.map(({ items }) => items),
    ),
  };
}

function all(outlines: Outline[]): Outline {
  return {
    ...joinMembers("allOf", outlines),
    constraints: outlines.map(({ constraints }) => constraints).reduce(tighten, {}),
    required: new Set(outlines.flatMap(({ required }) => [...required])),
    choices: outlines.find(({ choices }) => choices)?.choices,
  };
}

const takenFromFirst = ["multipleOf", "pattern", "format", "uniqueItems", "description", "default"] as const;

/** What meets both. Where the two cannot be merged, as with two patterns, the first is shown. */
function tighten(first: Constraints, second: Constraints): Constraints {
  const merged: Constraints = {};
  for (const key of takenFromFirst)
    Object.assign(merged, { [key]: first[key] === undefined ? second[key] : first[key] });
  for (const key of lowerBounds) merged[key] = strictest(Math.max, first[key], second[key]);
  for (const key of upperBounds) merged[key] = strictest(Math.min, first[key], second[key]);
  if (first.types || second.types)
    merged.types = jsonTypes.filter((type) => admits(first.types, type) && admits(second.types, type));
  const allowed = first.enum && second.enum && new Set(second.enum.map(canonicalJson));
  merged.enum = allowed
    ? first.enum?.filter((value) => allowed.has(canonicalJson(value)))
    : (first.enum ?? second.enum);
  return merged;
}

const strictest = (pick: (a: number, b: number) => number, first?: number, second?: number) =>
  first === undefined || second === undefined ? (first ?? second) : pick(first, second);

function either(branches: Outline[]): Outline {
  const objects = branches.filter(({ constraints }) => admits(constraints.types, "object"));
  const required = new Set(
    [...(objects[0]?.required ?? [])].filter((name) => objects.every((other) => other.required.has(name))),
  );
  const choices = objects.map((branch) => [...branch.required].filter((name) => !required.has(name)));
  return {
    ...joinMembers("anyOf", branches),
    constraints: loosen(branches.map(({ constraints }) => constraints)),
    required,
    choices: choices.length > 1 && choices.every((names) => names.length > 0) ? choices : undefined,
  };
}

/** What meets any of them. "This or null" is by far the most common union, and keeps all its constraints. */
function loosen(branches: Constraints[]): Constraints {
  const typed = branches.every(({ types }) => types);
  const isOnlyNull = ({ types }: Constraints) => types?.every((type) => type === "null");
  const valued = branches.filter((branch) => !isOnlyNull(branch));
  const values = branches.flatMap((branch) => (isOnlyNull(branch) ? [null] : (branch.enum ?? [])));
  return {
    ...(valued.length === 1 && valued[0]),
    types: typed ? jsonTypes.filter((type) => branches.some(({ types }) => admits(types, type))) : undefined,
    enum: valued.length > 0 && valued.every((branch) => branch.enum) ? [...new Set(values)] : undefined,
    description: branches.find(({ description }) => description)?.description,
    default: undefined,
  };
}
