import { type Budget, spend, spendOnText } from "./budget.ts";
import { fail } from "./failure.ts";
import { isDecimal, Ratio } from "./ratio.ts";
import { Duration, isTimestamp, parseTimestamp } from "./time.ts";
import { asRatio, isMap, isNumber, keysOf, kindOf, memberOf, type Value } from "./value.ts";

/**
 * Only null may be compared with a value of another kind. Plain CEL calls `"true" == true` false, which lets a call
 * past the rule `frozen == true` on the day that the provider changes a type.
 */
export function equals(left: Value, right: Value, budget: Budget): boolean {
  if (left instanceof Date || right instanceof Date)
    return left != null && right != null && order(left, right, budget) === 0;
  if (!areComparable(left, right)) cannotCompare(left, right);
  return isSame(left, right, budget);
}

export function isMember(item: Value, container: Value, budget: Budget): boolean {
  if (!Array.isArray(container)) return memberOf(container, item) !== undefined;
  if (container.some((member) => isSame(item, member, budget))) return true;
  if (container.length > 0 && !container.some((member) => areComparable(item, member))) {
    cannotCompare(item, container[0]);
  }
  return false;
}

/** Negative, zero or positive. Text is never ordered against a number: it may be one too long for a double. */
export function order(left: Value, right: Value, budget: Budget): number {
  if (typeof left === "number" && typeof right === "number") return left - right;
  if (isNumber(left) && isNumber(right)) return orderRatios(asRatio(left), asRatio(right), budget);
  if (typeof left === "string" && typeof right === "string") return orderTexts(left, right, budget);
  if (left instanceof Duration && right instanceof Duration) return left.ms - right.ms;
  if (left instanceof Date || right instanceof Date) return epochMs(left, budget) - epochMs(right, budget);
  return cannotCompare(left, right);
}

export function epochMs(value: Value, budget: Budget): number {
  if (value instanceof Date) return value.getTime();
  spend(budget, 50);
  return typeof value === "string"
    ? parseTimestamp(value).getTime()
    : fail(`Expected timestamp, found ${kindOf(value)}`);
}

/** By the alphabet "9" comes after "10", and 10:00+02:00 after 09:00Z, so numbers and times go by what they mean. */
function orderTexts(left: string, right: string, budget: Budget): number {
  spendOnText(budget, 32 + Math.min(left.length, right.length));
  if (isDecimal(left) || isDecimal(right)) return orderRatios(Ratio.parse(left), Ratio.parse(right), budget);
  if (isTimestamp(left) || isTimestamp(right)) return epochMs(left, budget) - epochMs(right, budget);
  return Number(left > right) - Number(left < right);
}

function orderRatios(left: Ratio, right: Ratio, budget: Budget): number {
  spend(budget, left.cost + right.cost);
  return left.compare(right);
}

function isSame(left: Value, right: Value, budget: Budget): boolean {
  spendOnText(budget, 8 + (typeof left === "string" ? left.length : 0));
  if (typeof left !== "object" && typeof right !== "object") return left === right;
  if (kindOf(left) !== kindOf(right)) return false;
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => isSame(item, right[index], budget));
  }
  if (isMap(left) && isMap(right)) {
    const keys = keysOf(left, budget);
    if (keys.length !== keysOf(right, budget).length) return false;
    return keys.every((key) => Object.hasOwn(right, key) && isSame(left[key], right[key], budget));
  }
  return left == null || order(left, right, budget) === 0;
}

const areComparable = (left: Value, right: Value) => left == null || right == null || kindOf(left) === kindOf(right);

const cannotCompare = (left: Value, right: Value) => fail(`Cannot compare ${kindOf(left)} with ${kindOf(right)}`);
