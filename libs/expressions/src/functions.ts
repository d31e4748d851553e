import { type Budget, spend, spendOnText } from "./budget.ts";
import { epochMs, order } from "./compare.ts";
import { fail } from "./failure.ts";
import { negate, operators } from "./operators.ts";
import { compilePattern } from "./pattern.ts";
import { Ratio } from "./ratio.ts";
import { Duration, parseDuration, timestampAt } from "./time.ts";
import {
  asInteger,
  asList,
  asMap,
  asRatio,
  asText,
  expected,
  isMap,
  isNumber,
  keysOf,
  kindOf,
  toJson,
  type Value,
} from "./value.ts";

/** `takes` lists the allowed numbers of operands. The receiver counts: `size(x)` and `x.size()` are one function. */
type Definition = { takes: number[]; call(operands: Value[], budget: Budget): Value };

const unary = (call: (value: Value, budget: Budget) => Value): Definition => ({
  takes: [1],
  call: ([value], budget) => call(value, budget),
});

const onTexts = (count: number, call: (first: string, second: string, budget: Budget) => Value): Definition => ({
  takes: [count],
  call: ([first, second = count === 1 ? "" : undefined], budget) => call(asText(first), asText(second), budget),
});

const conversions = {
  dyn: unary((value) => value),
  type: unary(kindOf),
  string: unary(toText),
  double: unary(toNumber),
  int: unary((value, budget) =>
    value instanceof Date ? Math.floor(value.getTime() / 1000) : toNumber(value, budget).truncated(),
  ),
  timestamp: unary((value, budget) => timestampAt(isNumber(value) ? asInteger(value) * 1000 : epochMs(value, budget))),
  duration: unary((value) => (value instanceof Duration ? value : parseDuration(asText(value)))),
  date: unary((value, budget) => new Date(epochMs(value, budget)).toISOString().slice(0, 10)),
};

const texts: Record<string, Definition> = {
  contains: onTexts(2, (text, part) => text.includes(part)),
  startsWith: onTexts(2, (text, part) => text.startsWith(part)),
  endsWith: onTexts(2, (text, part) => text.endsWith(part)),
  lowerAscii: onTexts(1, (text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase())),
  upperAscii: onTexts(1, (text) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase())),
  trim: onTexts(1, (text) => text.trim()),
  split: onTexts(2, split),
  matches: onTexts(2, (text, source, budget) => {
    const pattern = compilePattern(source) ?? fail("The pattern is not valid RE2");
    spend(budget, (text.length * pattern.size) / 4);
    return pattern.test(text);
  }),
  replace: {
    takes: [3],
    call: ([text, from, to], budget) => join(split(asText(text), asText(from), budget), asText(to), budget),
  },
  substring: {
    takes: [2, 3],
    call([text, start, end], budget) {
      const characters = split(asText(text), "", budget);
      return characters.slice(asInteger(start), end === undefined ? undefined : asInteger(end)).join("");
    },
  },
};

const numbers: Record<string, Definition> = {
  abs: unary((value, budget) => (order(value, 0, budget) < 0 ? negate(value) : value)),
  round: {
    takes: [1, 2],
    call([value, places = 0]) {
      const count = asInteger(places);
      return count >= 0 && count <= 30 ? asRatio(value).rounded(count) : fail("Round to between 0 and 30 places");
    },
  },
};

const collections: Record<string, Definition> = {
  size: unary((value, budget) => {
    if (typeof value === "string") return split(value, "", budget).length;
    return isMap(value) ? keysOf(value, budget).length : asList(value).length;
  }),
  keys: unary((map, budget) => keysOf(asMap(map), budget)),
  values: unary((map, budget) => keysOf(asMap(map), budget).map((key) => asMap(map)[key])),
  sum: unary((list, budget) =>
    itemsOf(list, budget).reduce<Value>((sum, item) => operators["+"](sum, item, budget), 0),
  ),
  min: unary((list, budget) => sorted(list, budget).at(0) ?? fail("The list is empty")),
  max: unary((list, budget) => sorted(list, budget).at(-1) ?? fail("The list is empty")),
  sort: unary(sorted),
  join: {
    takes: [1, 2],
    call: ([list, separator = ""], budget) => join(itemsOf(list, budget).map(asText), asText(separator), budget),
  },
};

const optionals = {
  hasValue: unary((value) => value != null),
  value: unary((value) => value ?? fail("The optional value is absent")),
};

export const functions = new Map<string, Definition>(
  Object.entries({ ...conversions, ...texts, ...numbers, ...collections, ...optionals }),
);

function toText(value: Value, budget: Budget): string {
  if (isNumber(value)) return asRatio(value).toDecimal();
  const json = toJson(value, budget);
  return typeof json === "object" ? expected("a single value", value) : String(json);
}

function toNumber(value: Value, budget: Budget): Ratio {
  const number = typeof value === "string" ? Ratio.parse(value) : asRatio(value);
  spend(budget, number.cost);
  return number;
}

function itemsOf(list: Value, budget: Budget): Value[] {
  spend(budget, asList(list).length);
  return asList(list).filter((item) => item !== undefined);
}

function sorted(list: Value, budget: Budget): Value[] {
  return itemsOf(list, budget).sort((left, right) => {
    spend(budget, 1);
    return order(left, right, budget);
  });
}

function split(text: string, separator: string, budget: Budget): string[] {
  spend(budget, text.length / (separator.length + 1));
  // Splitting on nothing must not cut a character in half.
  return separator === "" ? [...text] : text.split(separator);
}

function join(parts: string[], separator: string, budget: Budget): string {
  for (const part of parts) spendOnText(budget, part.length + separator.length);
  return parts.join(separator);
}
