import { expect, test } from "vitest";
import { listOrders, organisation, refund } from "../testing/organisation.ts";

const read = (more) => ({ ...listOrders, ...more });
const write = (settings) => refund({ write: settings });
const lookup = (more) => refund({ lookups: { order: { ...refund().lookups.order, ...more } } });
const find = { remote: "refunds.find", arguments: { reference: "operation.id" }, applied: "size(result.refunds) == 1" };
const byState = {
  remote: "orders.get",
  arguments: { order_id: "args.order_id" },
  applied: 'result.state == "refunded"',
};
const step = (name, more) => ({
  name,
  remote: "orders.refund",
  arguments: { order_id: "args.order_id", amount: 1, reference: "operation.id" },
  success: "result.ok",
  ...more,
});
const steps = (...list) =>
  refund({
    remote: undefined,
    bind: undefined,
    input: { type: "object", properties: { order_id: { type: "string" } } },
    write: { identity: ["order_id"], success: undefined, steps: list },
  });
const request = (more) =>
  read({ connection: "shop", remote: undefined, bind: undefined, access: "public", request: more });

test.for([
  ["connection: There is no connection bnak. Did you mean bank?", read({ connection: "bnak" })],
  ["remote: bank offers no tool order.list. Did you mean orders.list?", read({ remote: "order.list" })],
  ["remote: bank offers no tool constructor", read({ remote: "constructor" })],
  ["remote: The tools of shop have not been discovered", read({ connection: "shop" })],
  [": Name the tool to call", read({ remote: undefined })],
  ["bind.customer: ", read({ bind: { customer: "subject.id" } })],
  ["bind.customer_id: There is no subject.name", read({ access: "public", bind: { customer_id: "subject.name" } })],
  [
    "bind.customer_id: There is no variable operation",
    read({ access: "public", bind: { customer_id: "operation.id" } }),
  ],
  ["bind.customer_id: There is no variable subject", read({ access: "anonymous" })],
  [": State who may use this tool", read({ bind: undefined })],
  [": State who may use this tool", read({ bind: { customer_id: "conversation.id" } })],
  ["owns: This does not depend on the subject", refund({ owns: 'lookups.order.state == "open"' })],
  ["owns: There is no lookups.order.customer", refund({ owns: "lookups.order.customer == subject.id" })],
  [
    "rules.0.deny: There is no args.amont: args holds the model's arguments. Did you mean amount?",
    refund({ rules: [{ deny: "args.amont > 1" }] }),
  ],
  ["rules.0.deny: There is no args.reference", refund({ rules: [{ deny: 'args.reference == ""' }] })],
  ["rules.0.deny: There is no variable result", refund({ rules: [{ deny: "result.ok" }] })],
  ["rules.0.deny: Unexpected", refund({ rules: [{ deny: "args.amount >" }] })],
  ["output.computed.x: There is no variable event", read({ output: { fields: ["a"], computed: { x: "event.a" } } })],
  ["timeout: A timeout is above 0 and at most 120s", read({ timeout: "3m" })],
  ["input: `input` goes with", read({ input: { type: "object" } })],
  ["tier: The tier low is for writes", read({ tier: "low" })],
  ["tier: A tool with `write` needs", refund({ tier: "read" })],
  ["approveWithin: Only the tier critical", refund({ tier: "high", approveWithin: "1h" })],
  ["write: Nothing could prove", write({ success: undefined })],
  ["write.identity.0: There is no args.order", write({ identity: ["order"] })],
  ["write.identity.0: There is no variable lookups", write({ identity: ["string(lookups.order.state)"] })],
  ["write.resource: There is no variable now", write({ resource: "string(now)" })],
  ["write.failure.0.when: Only `error`", write({ failure: [{ when: "true", reason: "no" }] })],
  ["write.providerDedupes: No key is sent", refund({ bind: undefined, write: { providerDedupes: "24h" } })],
  ["write.idempotencyKey.argument: ", write({ idempotencyKey: { argument: "key" } })],
  ["write.readBack.applied: An older, identical action", write({ readBack: byState })],
  ["write.readBack.applied: This ignores the provider's answer", write({ readBack: { ...find, applied: "true" } })],
  [
    "write.readBack: This looks for operation.id, which the write never sends",
    refund({ bind: undefined, write: { readBack: find } }),
  ],
  [
    "write.readBack.arguments.reference: There is no reply.id",
    write({ readBack: { ...find, arguments: { reference: "reply.id" } } }),
  ],
  [
    "write.readBack.absentIsFinalAfter: This needs `absent`",
    write({ readBack: { ...find, absentIsFinalAfter: "1m" } }),
  ],
  ["lookups.order.arguments.id: orders.get has no argument id", lookup({ arguments: { order_id: '"o"', id: '"o"' } })],
  ["lookups.order.arguments: orders.get also requires order_id", lookup({ arguments: undefined })],
  [
    "lookups.order.arguments.order_id: There is no lookups.order",
    lookup({ arguments: { order_id: "lookups.order.state" } }),
  ],
  ["lookups.order.remote: A lookup must only read, but its server says", lookup({ remote: "orders.purge" })],
  [
    "lookups.order.remote: A lookup must only read, but tool maps it as a write",
    lookup({ remote: "orders.refund", arguments: { order_id: '"o"', amount: 1 } }),
  ],
  ["write.steps.0.readBack.applied: An older, identical action", steps(step("pay", { readBack: byState }))],
  ["write.steps.1.name: Two steps are named pay", steps(step("pay"), step("pay"))],
  [
    "write.steps.0.success: There is no steps.later",
    steps(step("pay", { success: "result.ok == steps.later.ok" }), step("later")),
  ],
  ["write.steps.0.providerDedupes: No key is sent", steps(step("pay", { providerDedupes: "1h" }), step("again"))],
  [
    "write.success: With `steps`",
    { ...steps(step("pay")), write: { ...steps(step("pay")).write, success: "result.ok" } },
  ],
  ["request.path: Give {id} a value", request({ method: "GET", path: "/orders/{id}" })],
  ["request: bank is an MCP server", { ...request({ method: "GET", path: "/" }), connection: "bank" }],
])("refuses with %s", async ([expected, mapping]) => {
  const { errors } = await (await organisation()).check({ tool: mapping });
  expect(errors).toEqual([expect.stringContaining(`tools.tool${expected.startsWith(":") ? "" : "."}${expected}`)]);
});

test.for([
  ["a read-back by reference, with a key", write({ readBack: find, providerDedupes: "24h" })],
  ["a read-back of a state that is set", write({ readBack: byState, effect: "sets_state" })],
  ["a step that sets a state", steps(step("pay", { readBack: byState, effect: "sets_state" }))],
  ["a read-back of a change", write({ readBack: { ...byState, applied: "result.state != lookups.order.state" } })],
  ["a read-back by the reply", write({ keep: ["id"], readBack: { ...find, arguments: { reference: "reply.id" } } })],
  [
    "a step that uses an earlier one",
    steps(step("pay", { keep: ["id"] }), step("check", { success: "result.id == steps.pay.id" })),
  ],
  [
    "access through a lookup made for the subject",
    read({
      lookups: { me: { remote: "orders.list", arguments: { customer_id: "subject.id" }, fields: ["account"] } },
      bind: { customer_id: "lookups.me.account" },
    }),
  ],
])("accepts %s", async ([, mapping]) => {
  expect(await (await organisation()).check({ tool: mapping })).toEqual({ errors: [], warnings: [] });
});

test("warns of what is doubtful, and maps it all the same", async () => {
  const acme = await organisation();
  const purge = read({ remote: "orders.purge", bind: { order_id: "subject.id" } });
  const { errors, warnings } = await acme.check({ purge, refund: write({ success: "true" }) });
  expect(errors).toEqual([]);
  expect(warnings).toEqual([
    expect.stringContaining("ignores `result`"),
    expect.stringContaining("may change something"),
  ]);
});

test("the built-in's name, the providers' tool counts and the quota are kept to", async () => {
  const acme = await organisation();
  const many = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`tool_${index}`, listOrders]));
  expect((await acme.check({ check_operation: listOrders })).errors[0]).toContain("Onceward's own tool");
  expect((await acme.check(many(129))).errors[0]).toContain("129 tools are more than openai (128)");
  await acme.edit({ formats: ["anthropic"] });
  expect((await acme.check(many(129))).errors).toEqual([]);
  expect((await acme.check(many(5001))).errors).toEqual(["tools: An organisation has at most 5000 tools"]);
  expect((await acme.connect("second")).errors[0]).toContain("quota of MCP connections is 1");
});
