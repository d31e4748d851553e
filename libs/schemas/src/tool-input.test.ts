import { describe, expect, test } from "vitest";
import { buildInput, checkSchema } from "./index.ts";
import { inputOf, object, text } from "./testing/inputs.ts";

const issuesOf = (input, given) =>
  input.validate(given).issues.map(({ path, message }) => `${path.join(".")}: ${message}`);

describe("narrowing", () => {
  const line = object({ sku: text, owner: text }, ["sku", "owner"]);
  const schema = {
    ...object(
      {
        customer_id: text,
        amt: { type: ["integer", "string"] },
        currency: text,
        debug: { type: "boolean" },
        reason: { ...text, default: "other" },
        filter: object({ account: text, since: text }, ["account"]),
        lines: { type: "array", items: { $ref: "#/$defs/line" } },
        metadata: { type: "object", additionalProperties: text },
      },
      ["customer_id", "amt", "currency", "filter"],
    ),
    additionalProperties: true,
    $defs: { line },
  };
  const input = inputOf(schema, {
    bound: ["customer_id", "filter.account", "lines[].owner", "metadata.user"],
    narrow: { amt: { rename: "amount", maximum: 100 }, currency: { fixed: "EUR" }, debug: { hide: true } },
  });

  test("G2: the model sees nothing hidden, fixed or bound, at any depth", () => {
    expect(JSON.stringify(input.schema)).not.toMatch(/customer_id|currency|debug|account|owner|user|amt/);
    expect(input.schema).toMatchObject({
      required: ["amount"],
      properties: { amount: { type: "integer", maximum: 100 } },
    });
  });

  test("a call is mapped back, with fixed values and room for binds", () => {
    expect(input.validate({ amount: 5, lines: [{ sku: "a" }], metadata: { note: "n" } })).toEqual({
      issues: [],
      args: { amount: 5, reason: "other", lines: [{ sku: "a" }], metadata: { note: "n" } },
      remoteArgs: { amt: 5, currency: "EUR", filter: {}, lines: [{ sku: "a" }], metadata: { note: "n" } },
    });
    expect(input.remotePathOf(["amount"])).toEqual(["amt"]);
    expect(input.remotePathOf(["customer_id"])).toBeUndefined();
  });

  test.each([
    [{ customer_id: "c_2" }, "customer_id"],
    [{ currency: "USD" }, "currency"],
    [{ debug: true }, "debug"],
    [{ amt: 500 }, "amt"],
    [{ other: 1 }, "other"],
    [{ filter: { account: "a_2" } }, "filter.account"],
    [{ filter: { json_text: '{"account": "a_2"}' } }, "filter.account"],
    [{ lines: [{ sku: "a", owner: "c_2" }] }, "lines.0.owner"],
    [{ lines: [{ sku: "a", constructor: 1 }] }, "lines.0.constructor"],
    [{ metadata: { USER: "c_2" } }, "metadata.USER"],
    [JSON.parse('{"metadata": {"__proto__": "x"}}'), "metadata.__proto__"],
  ])("G2: %j is refused as unknown", (extra, path) => {
    expect(issuesOf(input, { amount: 5, ...extra })).toEqual([
      expect.stringContaining(`${path}: Is not a known field`),
    ]);
  });

  test("G2: a bound cannot be dodged with another type, or through the remote's default", () => {
    expect(issuesOf(input, { amount: "9007199254740993" })).toEqual(["amount: Must be a whole number, not a string"]);
    const limited = inputOf(object({ limit: { type: "integer", default: 1000 } }), {
      narrow: { limit: { maximum: 50 } },
    });
    expect(issuesOf(limited, {})).toEqual(["limit: Is required; add it"]);
  });

  test("a refused call still yields its arguments, so that a retry keeps its identity", () => {
    expect(input.validate({ amount: 500 })).toMatchObject({
      args: { amount: 500 },
      issues: [{ message: "Must be at most 100" }],
    });
  });

  test("G2: a tool that declares no arguments takes none", () => {
    for (const none of [{}, object({}), { type: "object", additionalProperties: true }]) {
      expect(issuesOf(inputOf(none), { customer_id: "c_2" })).toEqual([
        "customer_id: Is not a known field; leave it out.",
      ]);
    }
  });

  test("an object that the server fills alone is not offered", () => {
    const filled = inputOf(object({ auth: object({ user: text }, ["user"]) }, ["auth"]), { bound: ["auth.user"] });
    expect(filled.schema.properties).toEqual({});
    expect(filled.validate({})).toEqual({ args: {}, remoteArgs: { auth: {} }, issues: [] });
  });

  test("a declared name may hold dots", () => {
    const dotted = inputOf(object({ body: object({ "Parameter1.Name": text, To: text }) }), {
      bound: ["body.Parameter1.Name"],
    });
    expect(Object.keys(dotted.schema.properties.body.properties)).toEqual(["To"]);
  });

  test.each([
    [{ bound: ["customerId"] }, "no such argument"],
    [{ bound: ["currency.code"] }, "no such argument"],
    [{ narrow: { currency: { hide: true } } }, "fixed value instead"],
    [{ narrow: { currency: { fixed: 1 } } }, "Must be a string"],
    [{ narrow: { currency: { maximum: 1 } } }, "do not suit"],
    [{ narrow: { currency: { format: "money" } } }, "Use one of the formats"],
    [{ narrow: { currency: { pattern: "(?=a)" } } }, "RE2"],
    [{ narrow: { currency: { rename: "amt" } } }, "Another argument is called amt"],
    [{ narrow: { currency: { rename: "a.b" } } }, "Start the new name"],
    [{ narrow: { currency: { rename: "code" } }, bound: ["currency"] }, "cannot be narrowed too"],
    [{ narrow: { metadata: { hide: true } }, bound: ["metadata.user"] }, "lies inside"],
  ])("%j is a mistake", (options, message) => {
    expect(buildInput({ schema, ...options })).toMatchObject({
      issues: [{ message: expect.stringContaining(message) }],
    });
  });
});

test.each([
  [{ type: "integer" }, "5", "Must be a whole number, not a string"],
  [{ type: "integer" }, 1.5, "not a fraction"],
  [{ ...text, format: "date" }, "2027-02-30", "a real date as YYYY-MM-DD"],
  [{ ...text, format: "date-time" }, "2027-01-02T10:00:00", "with its zone"],
  [{ ...text, format: "currency" }, "EURO", "ISO 4217"],
  [{ ...text, format: "email" }, "ada", "an email address"],
  [{ enum: ["lost", "stolen"] }, "gone", 'Must be one of: "lost", "stolen"'],
  [{ type: "number", multipleOf: 0.01 }, 19.999, "a multiple of 0.01"],
  [{ type: "number", minimum: 0, exclusiveMinimum: true }, 0, "more than 0"],
  [{ anyOf: [{ ...text, maxLength: 2 }, { type: "null" }] }, "abc", "at most 2 characters"],
  [
    { oneOf: [object({ kind: { const: "a" } }), object({ kind: { const: "b" }, n: text }, ["n"])] },
    { kind: "b" },
    "x.n: Is required",
  ],
])("the error for %j and %j says how to correct the call", (schema, x, message) => {
  expect(issuesOf(inputOf(object({ x: schema })), { x })).toEqual([expect.stringContaining(message)]);
});

test.each([
  [{ type: "number", multipleOf: 0.01 }, 19.99],
  [{ ...text, format: "currency" }, "GBP"],
  [{ ...text, format: "date" }, "2028-02-29"],
  [{ type: "object" }, { any: { thing: [1] } }],
  [{ ...text, nullable: true }, null],
  [{ allOf: [object({ a: text }), object({ b: text })] }, { a: "1", b: "2" }],
])("%j takes %j", (schema, x) => {
  expect(inputOf(object({ x: schema })).validate({ x })).toEqual({ args: { x }, remoteArgs: { x }, issues: [] });
});

test("the cursor is taken out of the arguments, unless it is the remote's own", () => {
  const ours = inputOf(object({ q: text }), { pageable: true });
  expect(ours.validate({ q: "a", cursor: "more_1" })).toEqual({
    args: { q: "a" },
    remoteArgs: { q: "a" },
    cursor: "more_1",
    issues: [],
  });
  expect(ours.validate({ cursor: null })).toEqual({ args: {}, remoteArgs: {}, issues: [] });
  const shared = inputOf(object({ cursor: text }), { pageable: true });
  expect(shared.validate({ cursor: "theirs" }).remoteArgs).toEqual({ cursor: "theirs" });
  expect(shared.validate({ cursor: "more_1" })).toMatchObject({ remoteArgs: {}, cursor: "more_1" });
});

describe("G8: hostile schemas", () => {
  const chain = (levels: number, step) => ({
    ...object({ x: { $ref: "#/$defs/0" } }),
    $defs: Array.from({ length: levels + 1 }, (_, level) =>
      level < levels ? step({ $ref: `#/$defs/${level + 1}` }) : text,
    ),
  });

  test("a pattern that would backtrack for ever answers", () => {
    expect(issuesOf(inputOf(object({ x: { pattern: "^(a+)+$" } })), { x: `${"a".repeat(5000)}!` })).toHaveLength(1);
  });

  test("a pattern that needs backtracking is reported, and left to the provider", () => {
    expect(inputOf(object({ x: { ...text, pattern: "^(?!a)" } })).warnings).toEqual([
      expect.stringContaining("only the provider"),
    ]);
  });

  test("references that fan out in place are refused on the call", () => {
    const input = inputOf(chain(10, (next) => ({ allOf: Array(10).fill(next) })));
    expect(issuesOf(input, { x: "a" })).toEqual([expect.stringContaining("too much work")]);
  });

  test("references that fan out through properties export within the size limit", () => {
    const input = inputOf(
      chain(40, (next) => object(Object.fromEntries([..."abcdefghij"].map((name) => [name, next])))),
    );
    expect(JSON.stringify(input.schema).length).toBeLessThan(100_000);
    expect(issuesOf(input, { x: { a: { b: { c: { d: { e: { z: 1 } } } } } } })).toEqual([
      expect.stringContaining("x.a.b.c.d.e.z"),
    ]);
  });

  test("$async and repeated ids change nothing", () => {
    const schema = { ...object({ a: { $id: "x", ...text }, b: { $id: "x", type: "integer" } }), $async: true };
    expect(issuesOf(inputOf(schema), { a: 1, b: 1 })).toEqual(["a: Must be a string, not a whole number"]);
  });

  test("as many items as fit in a call are within the limit on effort", () => {
    const list = { type: "array", items: { type: "integer" } };
    expect(issuesOf(inputOf(object({ x: list })), { x: Array(128_000).fill(1) })).toEqual([]);
  });

  test("the largest arguments are checked for repeats without comparing each pair", () => {
    const x = Array.from({ length: 15_000 }, (_, id) => ({ id }));
    const list = { type: "array", uniqueItems: true, items: object({ id: { type: "integer" } }) };
    expect(issuesOf(inputOf(object({ x: list })), { x })).toEqual([]);
  });

  test.each([
    [{ $ref: "#" }, "circular"],
    [chain(3000, (next) => next), "nested more than"],
    [object({ x: { $ref: "https://example.com/schema.json" } }), "outside the schema"],
    [object({ x: { $ref: "#/constructor" } }), "at nothing"],
    [object({ x: { type: "dict" } }), "A type is not one of"],
    [{ allOf: Array.from({ length: 30 }, (_, index) => ({ pattern: `a{1000}${index}` })) }, "patterns are too many"],
    [{ type: "array" }, "does not describe an object"],
    [
      object(Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`a${index}`, text]))),
      "more than 500 arguments",
    ],
  ])("definition %# is set aside", (schema, reason) => {
    expect(checkSchema(schema)).toContain(reason);
    expect(buildInput({ schema }).ok).toBe(false);
  });
});
