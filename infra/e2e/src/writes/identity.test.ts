import { startBank } from "@onceward/demo-bank";
import { afterAll, describe, expect, test } from "vitest";
import { startStack } from "../harness/index.ts";
import { gate } from "../testing/calls.ts";
import { organisation, withoutReadBack } from "./testing/organisation.ts";

const server = await startBank();
const stack = await startStack({ allowEgress: [server.url], replicas: { invoker: 2 } });
afterAll(() => Promise.all([stack.stop(), server.close()]));

const open = (edit?) => organisation(stack, server, edit);
const times = (count, run) => Promise.all(Array.from({ length: count }, (_, index) => run(index)));

describe.concurrent("which operation a call belongs to, across two invokers", () => {
  test("G5: thirty retries at once, each with a fresh key, make one refund", async () => {
    const { refund, bank } = await open();
    const answers = await times(30, () => refund());
    expect(bank.effects()).toHaveLength(1);
    expect(new Set(answers.map(({ operationId }) => operationId)).size).toBe(1);
    expect(answers.map(({ state }) => state)).toEqual(Array(30).fill("confirmed_success"));
    expect(answers.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
  });

  test("a known key returns its operation, even a failed one, and is refused for anything else", async () => {
    const { refund, call, bank, org } = await open();
    const key = { idempotencyKey: "k" };
    const first = await refund({ order_id: "o_3" }, key);
    expect(first).toMatchObject({
      state: "confirmed_failure",
      reason: "not_refundable",
      say: "This order cannot be refunded.",
    });
    expect(await refund({ order_id: "o_3" }, key)).toMatchObject({ operationId: first.operationId, duplicate: true });
    expect(bank.calls("orders.refund")).toHaveLength(1);

    const misuses = [
      refund({}, key),
      refund({ order_id: "o_4" }, { ...key, subject: "c_2" }),
      call("freeze_card", { card_id: "card_1" }, key),
    ];
    for (const answer of await Promise.all(misuses))
      expect(answer).toMatchObject({ state: "not_attempted", reason: "idempotency_key_reused" });
    expect((await stack.api.listOperations({ org, ...key })).items).toMatchObject([{ operationId: first.operationId }]);
    // A failure changed nothing, so a fresh key tries again.
    expect((await refund({ order_id: "o_3" })).operationId).not.toBe(first.operationId);
  });

  test("a refusal binds no key", async () => {
    const { refund } = await open();
    expect(await refund({}, { idempotencyKey: "k", verified: false })).toMatchObject({ state: "not_attempted" });
    expect(await refund({ amount_minor: 200 }, { idempotencyKey: "k" })).toMatchObject({
      state: "confirmed_success",
      duplicate: false,
    });
  });

  test("G5: a retry hears of its operation before any refusal", async () => {
    const { refund, bank, org, config } = await open((tools) => {
      withoutReadBack(tools);
      tools.refund_order.rateLimit.perSubjectPerMinute = 1;
    });
    bank.misbehave("orders.refund", { after: "drop" });
    const { operationId } = await refund();
    const joined = { state: "unknown", operationId, duplicate: true };

    expect(await refund({ order_id: "o_2" })).toMatchObject({ state: "not_attempted", reason: "rate_limited" });
    expect(await refund({ note: "in other words" })).toMatchObject(joined);
    expect(await refund({ note: 7 })).toMatchObject(joined);
    expect(await refund({}, { verified: false })).toMatchObject(joined);
    await stack.api.pauseWrites({ org, reason: "An incident" });
    expect(await refund()).toMatchObject(joined);
    bank.changeDefinition("orders.refund", { description: "Changed" });
    await stack.api.discover({ org, name: "bank" });
    expect(await refund()).toMatchObject(joined);
    await stack.api.applyConfig({ ...config, tools: {} });
    expect(await refund()).toMatchObject(joined);
    expect(bank.calls("orders.refund")).toHaveLength(1);
  });

  test("a repeated success gets the old receipt in the past tense, without its data if the subject is not verified", async () => {
    const { refund } = await open();
    const { operationId, data } = await refund();
    const again = await refund();
    expect(again).toMatchObject({ state: "confirmed_success", operationId, duplicate: true, data });
    expect(again.say).toMatch(/already done on \d+ \w+ \d{4}/);
    expect(await refund({}, { verified: false })).not.toHaveProperty("data");
  });

  test("renaming or editing a mapping makes no old action new", async () => {
    const { refund, call, config, bank } = await open();
    const { operationId } = await refund();
    const { refund_order: edited } = config.tools;
    edited.write.identity = ["order_id"];
    await stack.api.applyConfig({ ...config, tools: { give_money_back: edited } });
    expect(await call("give_money_back", { order_id: "o_1", amount_minor: 100 })).toMatchObject({
      operationId,
      duplicate: true,
    });
    expect(bank.effects()).toHaveLength(1);
  });

  test("other wording is a possible duplicate, and repeatOf means it, once", async () => {
    const { refund, bank } = await open();
    const first = await refund({ note: "late" });
    const doubtful = { state: "not_attempted", reason: "possible_duplicate" };
    expect(await refund({ note: "damaged" })).toMatchObject({
      ...doubtful,
      related: { operationId: first.operationId, data: first.data },
    });

    const repeats = await times(5, () => refund({ note: "damaged" }, { repeatOf: first.operationId }));
    expect(new Set(repeats.map(({ operationId }) => operationId)).size).toBe(1);
    expect(await refund({ note: "a third" }, { repeatOf: first.operationId })).toMatchObject(doubtful);
    expect(bank.effects()).toHaveLength(2);
  });

  test.each([
    ["a shared resource", () => {}],
    [
      "no declared resource",
      ({ freeze_card, unfreeze_card }) => [freeze_card, unfreeze_card].map(({ write }) => delete write.resource),
    ],
  ])("freeze, unfreeze, freeze never answers with the stale receipt, given %s", async (_, edit) => {
    const { confirmed, bank } = await open((tools) => {
      edit(tools);
      tools.freeze_card.write.effect = "adds";
      delete tools.freeze_card.write.readBack;
    });
    const card = { card_id: "card_1" };
    await confirmed("freeze_card", card);
    await confirmed("unfreeze_card", card);
    expect(await confirmed("freeze_card", card)).toMatchObject({
      state: "not_attempted",
      reason: "possible_duplicate",
    });
    expect(bank.records.cards[0].status).toBe("active");
  });

  test("a write that sets a state runs again, and so does any after its window", async () => {
    const { call, refund, bank } = await open((tools) => {
      tools.refund_order.write.window = "1ms";
    });
    for (const _ of [1, 2]) {
      expect(await refund()).toMatchObject({ duplicate: false });
      expect(await call("freeze_card", { card_id: "card_1" })).toMatchObject({ duplicate: false });
    }
    expect(bank.effects()).toHaveLength(4);
  });

  test("a write waits for another on its resource, and is then decided on fresh facts", async ({ expect }) => {
    const { refund, bank } = await open(({ refund_order }) => {
      refund_order.lookups.order.fields.push("refunded_minor");
      refund_order.rules.push({ deny: "lookups.order.refunded_minor > 0", reason: "refunded_before" });
    });
    const { until, open: release } = gate();
    bank.misbehave("orders.refund", { before: { until } });
    const first = refund();
    await expect.poll(() => bank.calls("orders.refund")).toHaveLength(1);
    const second = refund({ amount_minor: 200 });
    await expect.poll(() => bank.calls("orders.get")).toHaveLength(2);
    release();
    expect(await first).toMatchObject({ state: "confirmed_success" });
    expect(await second).toMatchObject({ state: "not_attempted", reason: "refunded_before" });
  });

  test("an unresolved write blocks its resource and no other", async () => {
    const { refund, bank, resolve } = await open(withoutReadBack);
    bank.misbehave("orders.refund", { after: "drop" });
    const lost = await refund();
    const related = { operationId: lost.operationId, state: "unknown" };
    expect(await refund({ amount_minor: 200 })).toMatchObject({
      state: "not_attempted",
      reason: "blocked_by_unresolved",
      related,
    });
    expect(await refund({ order_id: "o_2" })).toMatchObject({ state: "confirmed_success" });
    await resolve(lost, "applied");
    expect(await refund({ amount_minor: 200 })).toMatchObject({ state: "confirmed_success" });
  });

  test("a confirmation works once", async () => {
    const { call, bank } = await open();
    const card = { card_id: "card_1" };
    const confirmation = (await call("unfreeze_card", card)).confirmation.token;
    expect(await call("unfreeze_card", card, { confirmation })).toMatchObject({ state: "confirmed_success" });
    expect(await call("unfreeze_card", card, { confirmation })).toMatchObject({
      state: "not_attempted",
      reason: "confirmation_used",
    });
    expect(bank.effects()).toHaveLength(1);
  });
});

describe.concurrent("spending caps", () => {
  const capped = (cap) => (tools) => {
    withoutReadBack(tools);
    tools.refund_order.write.resource = '"refund:" + args.order_id + string(args.amount_minor)';
    tools.refund_order.write.caps = [{ amount: "args.amount_minor", max: 1000, ...cap }];
  };

  test.each(["subject", "organisation"])("calls at once cannot pass a cap per %s together", async (per) => {
    const { refund, bank } = await open(capped({ per }));
    const other = (index) => index % 2 === 1;
    await times(12, (index) =>
      refund(
        { order_id: other(index) ? "o_4" : "o_1", amount_minor: 300 + index },
        { subject: other(index) ? "c_2" : "c_1" },
      ),
    );
    expect(bank.effects()).toHaveLength(per === "subject" ? 6 : 3);
  });

  test("an unknown operation counts as spent, and a confirmed failure gives its share back", async () => {
    const { refund, bank, resolve } = await open(capped({ say: "That is over today's limit." }));
    expect(await refund({ order_id: "o_3", amount_minor: 900 })).toMatchObject({ state: "confirmed_failure" });
    bank.misbehave("orders.refund", { before: "drop" });
    const lost = await refund({ amount_minor: 900 });
    expect(await refund({ amount_minor: 101 })).toMatchObject({
      reason: "spending_cap",
      say: "That is over today's limit.",
    });
    expect(await refund({ amount_minor: 100 })).toMatchObject({ state: "confirmed_success" });
    await resolve(lost, "not_applied");
    expect(await refund({ amount_minor: 899 })).toMatchObject({ state: "confirmed_success" });
  });
});

test("erasing a subject waits for their open operations, and does not let an action be repeated", async () => {
  const { refund, bank, org, resolve, receipt } = await open(withoutReadBack);
  bank.misbehave("orders.refund", { after: "drop" });
  const lost = await refund({ note: "Jane's \u0000 \ud800 note" }, { conversationId: "talk" });
  expect((await receipt(lost)).steps[0].request.arguments.note).toBe("Jane's \u0000 \ud800 note");
  await expect(stack.api.eraseSubject({ org, subject: "c_1" })).rejects.toMatchObject({ code: "operation_unresolved" });
  await resolve(lost, "applied");
  expect(await stack.api.eraseSubject({ org, subject: "c_1" })).toEqual({ operations: 1 });

  const [row] = await stack.servers.sql("select o::text as text from invoker.operations o where org = $1", [org]);
  expect(row.text).not.toMatch(/Jane|c_1|o_1|talk|statement/);
  expect(await refund()).toMatchObject({ operationId: lost.operationId, duplicate: true });
});
