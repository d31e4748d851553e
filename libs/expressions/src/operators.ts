import type { BinaryOperator } from "@marcbachmann/cel-js";
import { type Budget, spend, spendOnText } from "./budget.ts";
import { epochMs, equals, isMember, order } from "./compare.ts";
import { fail } from "./failure.ts";
import type { Ratio } from "./ratio.ts";
import { Duration, timestampAt } from "./time.ts";
import { asRatio, isNumber, kindOf, type Value } from "./value.ts";

type Operator = (left: Value, right: Value, budget: Budget) => Value;

const exactly =
  (calculate: (left: Ratio, right: Ratio) => Ratio): Operator =>
  (left, right, budget) => {
    const [first, second] = [asRatio(left), asRatio(right)];
    spend(budget, first.cost + second.cost);
    return calculate(first, second);
  };

const addExactly = exactly((left, right) => left.plus(right));

function add(left: Value, right: Value, budget: Budget): Value {
  if (Number.isSafeInteger(left) && Number.isSafeInteger(right)) {
    const sum = (left as number) + (right as number);
    if (Number.isSafeInteger(sum)) return sum;
  }
  if (isNumber(left) && isNumber(right)) return addExactly(left, right, budget);
  if (typeof left === "string" && typeof right === "string") {
    spendOnText(budget, left.length + right.length);
    return left + right;
  }
  if (Array.isArray(left) && Array.isArray(right)) {
    spend(budget, left.length + right.length);
    return left.concat(right);
  }
  if (left instanceof Duration && right instanceof Duration) return new Duration(left.ms + right.ms);
  if (right instanceof Duration) return timestampAt(epochMs(left, budget) + right.ms);
  if (left instanceof Duration) return timestampAt(epochMs(right, budget) + left.ms);
  return fail(`Cannot add ${kindOf(left)} and ${kindOf(right)}; convert with string() or double()`);
}

function subtract(left: Value, right: Value, budget: Budget): Value {
  if (left instanceof Date && !(right instanceof Duration))
    return new Duration(left.getTime() - epochMs(right, budget));
  if (right instanceof Date) return new Duration(epochMs(left, budget) - right.getTime());
  return add(left, negate(right), budget);
}

export function negate(value: Value): Value {
  if (typeof value === "number") return 0 - value;
  return value instanceof Duration ? new Duration(-value.ms) : asRatio(value).negated();
}

export const operators: Record<BinaryOperator, Operator> = {
  "==": equals,
  "!=": (left, right, budget) => !equals(left, right, budget),
  "<": (left, right, budget) => order(left, right, budget) < 0,
  "<=": (left, right, budget) => order(left, right, budget) <= 0,
  ">": (left, right, budget) => order(left, right, budget) > 0,
  ">=": (left, right, budget) => order(left, right, budget) >= 0,
  in: isMember,
  "+": add,
  "-": subtract,
  "*": exactly((left, right) => left.times(right)),
  "/": exactly((left, right) => left.over(right)),
  "%": exactly((left, right) => left.plus(left.over(right).truncated().times(right).negated())),
};
