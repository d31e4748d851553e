import type { Json } from "@onceward/contracts";
import { type Budget, spend, spendOnText } from "./budget.ts";
import { fail } from "./failure.ts";
import { Ratio } from "./ratio.ts";
import { Duration } from "./time.ts";

/** JSON, and what expressions make of it. `undefined` is an absent optional, as from `args.?note`. */
export type Value = undefined | null | boolean | number | string | Ratio | Date | Duration | Value[] | ValueMap;
export type ValueMap = { [key: string]: Value };

export type Kind = "null" | "bool" | "number" | "string" | "timestamp" | "duration" | "list" | "map";

export function kindOf(value: Value): Kind {
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (isNumber(value)) return "number";
  if (value === null || value === undefined) return "null";
  if (Array.isArray(value)) return "list";
  if (value instanceof Date) return "timestamp";
  return value instanceof Duration ? "duration" : "map";
}

export const isNumber = (value: Value) => typeof value === "number" || value instanceof Ratio;
export const isMap = (value: Value): value is ValueMap => kindOf(value) === "map";

export const expected = (what: string, found: Value) => fail(`Expected ${what}, found ${kindOf(found)}`);

export const asBool = (value: Value) => (typeof value === "boolean" ? value : expected("bool", value));
export const asText = (value: Value) => (typeof value === "string" ? value : expected("string", value));
export const asList = (value: Value) => (Array.isArray(value) ? value : expected("list", value));
export const asMap = (value: Value) => (isMap(value) ? value : expected("map", value));
export const asRatio = (value: Value) => (isNumber(value) ? Ratio.of(value) : expected("number", value));

export function asInteger(value: Value): number {
  const number = value instanceof Ratio ? value.toJson() : value;
  return Number.isSafeInteger(number) ? (number as number) : expected("a whole number", value);
}

export function keysOf(map: ValueMap, budget: Budget): string[] {
  const keys = Object.keys(map);
  spend(budget, keys.length * 4);
  return keys.filter((key) => map[key] !== undefined);
}

/** The member of a map or a list, if it is there. Nothing inherited, such as `constructor`, is ever a member. */
export function memberOf(container: Value, key: Value): Value {
  if (Array.isArray(container)) return container[asInteger(key)];
  const map = asMap(container);
  const name = isNumber(key) ? String(asInteger(key)) : asText(key);
  return Object.hasOwn(map, name) ? map[name] : undefined;
}

/** Absent optionals are left out of lists and maps. A value used many times is paid for each time. */
export function toJson(value: Value, budget: Budget): Json {
  spend(budget, value instanceof Ratio ? value.cost : 1);
  if (typeof value === "string") spendOnText(budget, value.length);
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Ratio) return value.toJson();
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Duration) return `${value.ms / 1000}s`;
  if (Array.isArray(value)) return value.filter((item) => item !== undefined).map((item) => toJson(item, budget));
  return Object.fromEntries(keysOf(value, budget).map((key) => [key, toJson(value[key], budget)]));
}
