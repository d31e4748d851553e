import { expect, test } from "vitest";
import { withSteadyShapes } from "./steady-shapes.ts";

test.for([
  ["f({ ...a, b: { ...c } })", "f({ ...null, ...a, b: { ...null, ...c } })"],
  ['f("é😀", { ...a })', 'f("é😀", { ...null, ...a })'],
])("a literal that begins with a spread is rewritten: %s", ([source, expected]) => {
  expect(withSteadyShapes("a.ts", source)).toBe(expected);
});

test("patterns, lists, texts and later spreads are left alone", () => {
  const source = 'const { ...rest } = f([...a], "{ ...b }", { c, ...d }); ({ ...e } = rest);';
  expect(withSteadyShapes("a.ts", source)).toBe(source);
});
