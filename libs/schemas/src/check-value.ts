import { type Issue, isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { checkConstraints, matches } from "./check-constraints.ts";
import type { Effort } from "./effort.ts";
import type { Rule } from "./rule.ts";

export type Checking = {
  effort: Effort;
  /** The properties that the server will add to an object later. They count as present. */
  bound?: WeakMap<JsonObject, string[]>;
};

type Path = Issue["path"];

export const missing = "Is required; add it";

/**
 * JSON Schema validation, interpreted. A compiling validator would run a stranger's schema without a bound on time,
 * both when it compiles and when it validates. Tests hold this one to Ajv's verdicts.
 */
export function checkValue(rule: Rule, value: Json, checking: Checking, path: Path = []): Issue[] {
  checking.effort(2);
  const message = checkConstraints(rule, value, checking.effort);
  if (message) return [{ path, message }];
  const issues = checkInPlace(rule, value, checking, path);
  if (Array.isArray(value)) return issues.concat(checkItems(rule, value, checking, path));
  return isJsonObject(value) ? issues.concat(checkProperties(rule, value, checking, path)) : issues;
}

function checkInPlace(
  { allOf, anyOf, oneOf, not, condition }: Rule,
  value: Json,
  checking: Checking,
  path: Path,
): Issue[] {
  const check = (rule: Rule) => checkValue(rule, value, checking, path);
  const found = allOf?.map(check) ?? [];
  if (anyOf) found.push(nearest(anyOf.map(check), path));
  if (oneOf) {
    const verdicts = oneOf.map(check);
    const isAmbiguous = verdicts.filter((issues) => issues.length === 0).length > 1;
    found.push(
      isAmbiguous
        ? [{ path, message: "Fits more than one of the alternatives; pass the fields of only one" }]
        : nearest(verdicts, path),
    );
  }
  if (not && check(not).length === 0) found.push([{ path, message: "This value or combination is not allowed" }]);
  if (condition) found.push(check(check(condition.when).length === 0 ? condition.met : condition.unmet));
  return found.flat();
}

/** The issues of the alternative that the model most likely meant: the right type, the right tag, the fewest faults. */
function nearest(verdicts: Issue[][], path: Path): Issue[] {
  const weigh = ({ path: at, message }: Issue) => {
    if (at.length === path.length) return message.includes(", not ") ? 10_000 : 1000;
    return message.startsWith("Must be one of") ? 100 : 1;
  };
  const distances = verdicts.map((issues) => issues.reduce((sum, issue) => sum + weigh(issue), 0));
  const least = distances.reduce((a, b) => Math.min(a, b));
  const tied = verdicts.filter((_, index) => distances[index] === least);
  if (least < 1000 || tied.length === 1) return tied[0] ?? [];
  const messages = new Set(tied.slice(0, 10).flatMap((issues) => issues.slice(0, 1).map(({ message }) => message)));
  return [{ path, message: [...messages].join(". Or: ").slice(0, 1000) }];
}

function checkItems({ prefixItems, items, contains }: Rule, list: Json[], checking: Checking, path: Path): Issue[] {
  if (contains && !list.some((item) => checkValue(contains, item, checking).length === 0)) {
    return [{ path, message: "Lacks an item of the kind that it must contain" }];
  }
  if (!prefixItems && !items) return [];
  return list.flatMap((item, index) =>
    checkValue(prefixItems?.[index] ?? items ?? {}, item, checking, [...path, index]),
  );
}

function checkProperties(rule: Rule, object: JsonObject, checking: Checking, path: Path): Issue[] {
  const has = (name: string) => Object.hasOwn(object, name) || checking.bound?.get(object)?.includes(name);
  checking.effort((rule.required?.length ?? 0) + (rule.dependents?.size ?? 0));
  const absent = rule.required?.filter((name) => !has(name)) ?? [];
  return [
    ...absent.map((name) => ({ path: [...path, name], message: missing })),
    ...Object.entries(object).flatMap(([name, value]) => checkProperty(rule, name, value, checking, [...path, name])),
    ...[...(rule.dependents ?? [])].flatMap(([name, dependent]) =>
      has(name) ? checkValue(dependent, object, checking, path) : [],
    ),
  ];
}

function checkProperty(rule: Rule, name: string, value: Json, checking: Checking, path: Path): Issue[] {
  checking.effort(1);
  const [badName] = rule.propertyNames ? checkValue(rule.propertyNames, name, checking) : [];
  if (badName) return [{ path, message: `The key is not allowed. ${badName.message}` }];
  const declared = rule.properties?.get(name);
  const applying = declared ? [declared] : [];
  for (const [pattern, patterned] of rule.patternProperties ?? []) {
    if (matches(pattern, name, checking.effort) !== false) applying.push(patterned);
  }
  if (applying.length === 0 && rule.additionalProperties) applying.push(rule.additionalProperties);
  return applying.flatMap((inner) => checkValue(inner, value, checking, path));
}
