import { describe, expect, test } from "vitest";
import { definitions, listOrders, organisation, ownOrder, refund, verified } from "../testing/organisation.ts";

const args = { order_id: "o_1", amount: 500 };
const lookups = ownOrder;
const outcome = (decision) => decision.refusal?.reason ?? decision.verdict;
const unverified = { subject: { id: "c_1", verified: false } };

test.for([
  ["read", {}, "subject_required"],
  ["read", unverified, "allowed"],
  ["low", {}, "subject_required"],
  ["low", unverified, "verification_required"],
  ["low", verified, "allowed"],
  ["high", unverified, "verification_required"],
  ["high", verified, "confirmation_required"],
  ["critical", verified, "confirmation_required"],
])("the gate of %s meets %j with %s", async ([tier, context, expected]) => {
  const acme = await organisation({ tool: tier === "read" ? listOrders : refund({ tier }) });
  expect(outcome(acme.decide("tool", tier === "read" ? {} : args, { context, lookups }))).toBe(expected);
});

test("G1: a name that is not mapped is refused, even the remote's own or one that every object has", async () => {
  const acme = await organisation({ list_orders: listOrders });
  for (const name of ["orders.list", "constructor", "__proto__"])
    expect(outcome(acme.decide(name, {}))).toBe("unknown_tool");
});

test("G2: the model cannot pass a bound argument, and a read needs its roles as a write does", async () => {
  const acme = await organisation({ list_orders: { ...listOrders, roles: ["holder", "deputy"] } });
  const as = (roles) => ({ context: { subject: { id: "c_1", roles } } });
  expect(outcome(acme.decide("list_orders", { customer_id: "c_2" }, as(["deputy"])))).toBe("invalid_arguments");
  expect(outcome(acme.decide("list_orders", {}, as(["deputy"])))).toBe("allowed");
  expect(acme.decide("list_orders", {}, as(["guest"]))).toMatchObject({
    refusal: { reason: "role_required" },
    subjectMaySee: false,
  });
});

describe("lookups and rules", () => {
  const rules = [
    { deny: 'lookups.order.state == "cancelled"', reason: "cancelled", say: "That order was cancelled." },
    { deny: "args.amount > 20000" },
    { deny: "subject.attributes.frozen" },
  ];
  const context = { subject: { ...verified.subject, attributes: { frozen: false } } };

  test("lookups are asked for only once every check that needs none has passed", async () => {
    const acme = await organisation({ refund: refund({ tier: "high", rules }) });
    expect(outcome(acme.decide("refund", { ...args, amount: 20001 }, { context }))).toBe("denied_by_rule");
    expect(outcome(acme.decide("refund", args, { context }))).toBe("needs_lookups");
  });

  test("a rule that throws denies", async () => {
    const acme = await organisation({ refund: refund({ rules }) });
    expect(outcome(acme.decide("refund", args, { lookups }))).toBe("rule_failed");
  });

  test("G2: someone else's record and a missing one get the same refusal, whatever the rules would say", async () => {
    const acme = await organisation({ refund: refund({ tier: "high", rules }) });
    const about = (order) => acme.decide("refund", args, { context, lookups: { order } }).refusal;
    expect(about({ owner: "c_2", state: "cancelled" })).toEqual(about(null));
    expect(about(null).reason).toBe("not_permitted");
    expect(about({ owner: "c_1", state: "cancelled" })).toEqual({
      reason: "cancelled",
      next: "explain",
      say: "That order was cancelled.",
    });
  });

  test("an amount that could dodge its cap is refused", async () => {
    const write = { resource: '"order:" + args.order_id', caps: [{ amount: "args.amount", max: 1000 }] };
    const acme = await organisation({ refund: refund({ write }) });
    expect(acme.decide("refund", args, { lookups }).claims).toEqual({ resource: "order:o_1", amounts: [500] });
    expect(outcome(acme.decide("refund", { ...args, amount: -500 }, { lookups }))).toBe("rule_failed");
  });
});

test.for([
  ["unknown_tool", (acme) => acme.apply({})],
  ["tool_suspended", (acme) => acme.list(definitions.filter(({ name }) => name !== "orders.get"))],
  ["connection_disabled", (acme) => acme.connect("bank", { enabled: false })],
  ["writes_paused", (acme) => acme.pause("tool", "refund")],
  ["writes_paused", (acme) => acme.pause("connection", "bank")],
  ["writes_paused", (acme) => acme.pause("organisation", "acme")],
  ["denied_by_rule", (acme) => acme.apply({ refund: refund({ rules: [{ deny: "args.amount > 1" }] }) })],
  ["invalid_arguments", (acme) => acme.apply({ refund: refund({ narrow: { amount: { maximum: 1 } } }) })],
  ["invalid_arguments", () => {}, { note: "x".repeat(41), undeclared: 1 }],
  ["verification_required", () => {}, {}, unverified],
])("G5: a write refused as %s still names its action", async ([reason, change, more, context]) => {
  const acme = await organisation({ refund: refund() });
  const { action } = acme.decide("refund", args, { lookups });
  await change(acme);
  expect(acme.decide("refund", { ...args, ...more }, { context })).toMatchObject({
    refusal: { reason },
    action,
    args,
    mappingVersionId: acme.tool("refund").version.id,
    subjectMaySee: !context,
  });
});

test("a pause leaves reads and other tools alone", async () => {
  const acme = await organisation({ refund: refund(), list_orders: listOrders });
  acme.pause("organisation", "acme");
  expect(outcome(acme.decide("list_orders", {}))).toBe("allowed");
  acme.pause("connection", "shop");
  expect(outcome(acme.decide("refund", args, { lookups }))).toBe("allowed");
});

test("a tool's pause follows it to a new name", async () => {
  const acme = await organisation({ refund: refund(), refund_too: refund() });
  acme.pause("tool", "refund");
  expect(outcome(acme.decide("refund_too", args, { lookups }))).toBe("allowed");
  await acme.apply({ give_back: refund() });
  expect(outcome(acme.decide("give_back", args, { lookups }))).toBe("writes_paused");
});

test("an anonymous write belongs to its conversation", async () => {
  const acme = await organisation({ refund: refund({ access: "anonymous", owns: undefined, lookups: undefined }) });
  const fingerprintIn = (context) => acme.decide("refund", args, { context }).action.fingerprint;
  expect(outcome(acme.decide("refund", args, { context: { conversationId: "chat" } }))).toBe("allowed");
  expect(outcome(acme.decide("refund", args, { context: unverified }))).toBe("conversation_required");
  expect(fingerprintIn({ conversationId: "chat" })).toBe(fingerprintIn(verified));
  expect(fingerprintIn({ conversationId: "other" })).not.toBe(fingerprintIn(verified));
});

describe("confirmation", () => {
  async function asked(tier = "high", given = args) {
    const acme = await organisation({ refund: refund({ tier }) });
    const { token, summary } = acme.decide("refund", given, { lookups }).refusal.confirmation;
    const confirm = ({ call = given, subject = verified.subject, confirmation = token, ...rest } = {}) =>
      acme.decide("refund", call, { lookups, context: { subject, confirmation }, ...rest });
    return { acme, token, summary, confirm };
  }

  test("a token opens one call by one subject under one version, for ten minutes", async () => {
    const { acme, confirm } = await asked();
    expect(confirm({ now: 599_999 }).claims.confirmationId).toBe(confirm().claims.confirmationId);
    expect(outcome(confirm({ now: 600_000 }))).toBe("confirmation_expired");
    expect(outcome(confirm({ call: { ...args, note: "and this" } }))).toBe("confirmation_invalid");
    const other = { subject: { id: "c_2", verified: true }, lookups: { order: { owner: "c_2" } } };
    expect(outcome(confirm(other))).toBe("confirmation_invalid");
    await acme.apply({ refund: refund({ tier: "high", description: "Reworded" }) });
    expect(outcome(confirm())).toBe("confirmation_invalid");
  });

  test("no other spelling of a token is accepted", async () => {
    const { token, confirm } = await asked();
    const altered = [...token].map((old, at) => token.slice(0, at) + (old === "1" ? "2" : "1") + token.slice(at + 1));
    for (const confirmation of [...altered, `${token}=`, `${token}.`, token.replace(".", ".0"), "..", "é"]) {
      expect(outcome(confirm({ confirmation }))).toBe("confirmation_invalid");
    }
  });

  test("the summary shows every argument, defaults too, and none can pose as another", async () => {
    const { summary } = await asked("high", { ...args, note: '", amount: 1)\n\u202e' });
    expect(summary).toContain('currency: "GBP"');
    expect(summary).toContain('Refund (order_id: "o_1", amount: 500');
    expect(summary).toContain('note: "\\", amount: 1)\\n\\u{202e}"');
  });

  test("a critical call is held for approval, and then decided again without either step", async () => {
    const { acme, confirm } = await asked("critical");
    const { claims, mappingVersionId } = confirm();
    expect(claims.approvalExpiresInMs).toBe(86_400_000);
    const approve = (facts) => acme.decide("refund", args, { lookups: facts, approved: { mappingVersionId } });
    expect(approve(lookups).claims).toEqual({ amounts: [] });
    expect(outcome(approve({ order: { owner: "c_2" } }))).toBe("not_permitted");
    await acme.apply({ refund: refund({ tier: "low" }) });
    expect(outcome(approve(lookups))).toBe("mapping_changed");
  });
});
