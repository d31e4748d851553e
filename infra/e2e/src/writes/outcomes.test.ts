import { startBank } from "@onceward/demo-bank";
import { afterAll, describe, expect, test } from "vitest";
import { startStack } from "../harness/index.ts";
import { gate } from "../testing/calls.ts";
import { organisation, withoutReadBack, withProviderKey } from "./testing/organisation.ts";
import { startPayouts } from "./testing/payouts.ts";

const [server, payouts] = await Promise.all([startBank(), startPayouts()]);
const stack = await startStack({ allowEgress: [server.url, payouts.url] });
afterAll(() => Promise.all([stack.stop(), server.close(), payouts.close()]));

const { api } = stack;
const open = (edit?) => organisation(stack, server, edit);
const findings = ({ steps }) =>
  steps.flatMap(({ evidence }) => evidence.map(({ source, finding }) => `${source} ${finding}`));
const card = { card_id: "card_1" };
const noAddress = { before: { refuse: "There is no address" } };

describe.concurrent("evidence", () => {
  test.for([["drop"], ["error"], [{ status: 502 }], [{ status: 404 }]])(
    "G5: a refund that goes through and ends in %j is unknown, read back and never sent again",
    async ([after], { expect }) => {
      const { refund, bank, reaches, cases } = await open();
      bank.misbehave("orders.refund", { after });
      const lost = await refund();
      expect(lost).toMatchObject({ state: "unknown", next: "observe" });
      await reaches(lost, { state: "confirmed_success", data: { refund_id: "r_1", status: "refunded" } });
      await expect.poll(cases).toEqual([]);
      expect(bank.calls("orders.refund")).toHaveLength(1);
    },
  );

  test("the receipt has the parameters, decision, attempts, evidence, and each thing that the agent was told", async () => {
    const { refund, bank, reaches, receipt } = await open();
    bank.misbehave("orders.refund", { after: "drop" });
    const lost = await refund();
    await reaches(lost, { state: "confirmed_success" });
    await refund();
    const { operationId } = lost;
    expect(await receipt(lost)).toMatchObject({
      arguments: { order_id: "o_1", amount_minor: 100 },
      lookups: { order: { customer_id: "c_1", state: "delivered" } },
      decision: { mappingVersion: 1, checks: expect.arrayContaining([expect.any(String)]) },
      steps: [
        {
          endpoint: bank.url,
          request: { name: "orders.refund", arguments: { reference: operationId } },
          attempts: [{ outcome: "ambiguous", cause: "reset" }],
          evidence: [{ source: "read_back", finding: "applied" }],
        },
      ],
      told: [
        { state: "unknown", say: lost.say, duplicate: false },
        { state: "confirmed_success", duplicate: true },
      ],
    });
  });

  test("G6: absence settles nothing unless the mapping says when it is final", async () => {
    const { refund, bank, reaches, cases } = await open(({ refund_order }) => {
      refund_order.timeout = "1s";
    });
    const { until, open: land } = gate();
    bank.misbehave("orders.refund", { before: { until } });
    const lost = await refund();
    await reaches(lost, { state: "unknown", steps: [{ evidence: [{ finding: "absent" }] }] });
    expect(await cases()).toMatchObject([{ operationId: lost.operationId }]);
    land();
    await reaches(lost, { state: "confirmed_success" });
  });

  test("G6: absence is final only after the last moment that the request could arrive", async () => {
    const { refund, bank, reaches } = await open(({ refund_order }) => {
      refund_order.timeout = "1s";
      refund_order.write.readBack.absentIsFinalAfter = "1s";
    });
    bank.misbehave("orders.refund", { before: "drop" });
    const { steps } = await reaches(await refund(), { state: "confirmed_failure", reason: "never_arrived" });
    const [{ attempts, evidence }] = steps;
    expect(Date.parse(evidence.at(-1).at) - Date.parse(attempts[0].sendBy)).toBeGreaterThan(2000);
    expect(await refund()).toMatchObject({ state: "confirmed_success", duplicate: false });
  });

  test("G6: another endpoint's records prove nothing", async () => {
    const { refund, bank, reaches, org, config } = await open();
    bank.misbehave("orders.refund", { after: "drop" });
    bank.misbehave("refunds.find", { before: "error", times: 100 });
    const lost = await refund();
    await api.putConnection({
      org,
      name: "bank",
      connection: { ...config.connections.bank, url: server.another().url },
    });
    const moved = expect.arrayContaining([expect.objectContaining({ reason: "endpoint_changed" })]);
    await reaches(lost, { state: "unknown", steps: [{ evidence: moved }] });
  });

  test("G6: a high-tier success is confirmed by reading back, and stays in progress until then", async () => {
    const { confirmed, bank, receipt, reaches } = await open();
    const checked = await confirmed("unfreeze_card", card);
    expect(findings(await receipt(checked))).toEqual(["reply applied", "read_back applied"]);

    // Two lookups come first: before and after the subject confirms.
    bank.misbehave("cards.get", { times: 2 });
    bank.misbehave("cards.get", { before: "error" });
    const unchecked = await confirmed("unfreeze_card", card);
    expect(unchecked).toMatchObject({ state: "in_progress", reason: "verifying" });
    await reaches(unchecked, { state: "confirmed_success", data: { status: "active" } });
  });

  test("read-backs go on while writes are paused", async ({ expect }) => {
    const { refund, bank, reaches, org } = await open();
    const { until, open: answer } = gate();
    bank.misbehave("orders.refund", { before: { until }, after: "drop" });
    const lost = refund();
    await expect.poll(() => bank.calls("orders.refund")).toHaveLength(1);
    await api.pauseWrites({ org, connection: "bank", reason: "An incident" });
    answer();
    await reaches(await lost, { state: "confirmed_success" });
    expect(await refund({ amount_minor: 200 })).toMatchObject({
      state: "not_attempted",
      reason: expect.stringContaining("paused"),
    });
  });

  test("G6: a manual resolution holds only against the evidence that the person saw", async ({ expect }) => {
    const { refund, bank, org, receipt, resolve, cases } = await open(withoutReadBack);
    bank.misbehave("orders.refund", { after: "drop" });
    const lost = await refund();
    const { evidenceVersion, remedies } = await receipt(lost);
    expect(remedies).toMatchObject({
      resend: { possible: false },
      continue: { possible: false },
      resolve: { possible: true },
    });
    await expect(api.continueOperation({ org, id: lost.operationId })).rejects.toMatchObject({
      code: "cannot_continue",
    });

    expect(await resolve(lost, "applied")).toMatchObject({
      state: "confirmed_success",
      steps: [{ evidence: [{ source: "person" }] }],
    });
    const second = api.resolveOperation({
      org,
      id: lost.operationId,
      outcome: "not_applied",
      reason: "No",
      evidenceVersion,
    });
    await expect(second).rejects.toMatchObject({ code: "evidence_changed" });
    await expect.poll(cases).toEqual([]);
  });
});

describe.concurrent("a provider's idempotency key", () => {
  test("G5: the same bytes go again under the same key", async () => {
    const { refund, bank, reaches } = await open(withProviderKey);
    bank.deduplicate();
    bank.misbehave("orders.refund", { after: "drop" });
    const lost = await refund();
    await reaches(lost, { state: "confirmed_success", data: { refund_id: "r_1" } });
    const [first, second] = bank.calls("orders.refund");
    expect([second, first.arguments.idempotency_key]).toEqual([first, lost.operationId]);
    expect(bank.effects()).toHaveLength(1);
  });

  test("G6: the refusal of a resend says nothing about the first send", async () => {
    const { refund, bank, reaches } = await open(withProviderKey);
    bank.misbehave("orders.refund", { after: "drop" });
    bank.misbehave("orders.refund", { before: { refuse: "not refundable" }, times: 100 });
    const refusedAgain = expect.arrayContaining([expect.objectContaining({ reason: "resend_refused" })]);
    await reaches(await refund(), { state: "unknown", steps: [{ evidence: refusedAgain }] });
  });

  test("G5: nothing goes again once the provider may have forgotten the key", async ({ expect }) => {
    const { refund, bank, cases, receipt } = await open((tools) => {
      withProviderKey(tools);
      tools.refund_order.write.providerDedupes = "15s";
    });
    bank.misbehave("orders.refund", { after: "drop" });
    const lost = await refund();
    await expect.poll(async () => (await cases())[0]?.checks).toBeGreaterThan(0);
    expect((await receipt(lost)).remedies.resend).toMatchObject({
      possible: false,
      why: expect.stringContaining("forgotten"),
    });
    expect(bank.calls("orders.refund")).toHaveLength(1);
  });
});

describe.concurrent("work that is accepted, or reported item by item", () => {
  test("a 202 is in progress, opens a case after pendingFor, and is settled by its status URL", async ({ expect }) => {
    const { call, reaches, cases } = await open(payouts.map);
    const accepted = await call("pay_out", { amount: 5 });
    expect(accepted).toMatchObject({ state: "in_progress", reason: "accepted" });
    await expect.poll(cases).toMatchObject([{ operationId: accepted.operationId }]);
    payouts.finish(accepted.operationId);
    await reaches(accepted, { state: "confirmed_success", data: { status: "paid" } });
    expect(payouts.effects(accepted.operationId)).toBe(1);
  });

  test("one reply with mixed results is partial, and a ruling settles only its open items", async () => {
    const { call, resolve, receipt } = await open(payouts.map);
    const mixed = await call("pay_each", { payees: ["paid", "refused", "silent"] });
    const items = { confirmed: [{ id: "paid" }], failed: [{ id: "refused" }], unresolved: [{ id: "silent" }] };
    expect(mixed).toMatchObject({ state: "partial", next: "report_each", items });
    expect((await receipt(mixed)).remedies.continue.possible).toBe(false);

    await expect(resolve(mixed, "leave_partial")).rejects.toMatchObject({ code: "cannot_resolve" });
    expect((await resolve(mixed, "applied")).items).toEqual({
      ...items,
      confirmed: [{ id: "paid" }, { id: "silent" }],
      unresolved: [],
    });
    expect(await resolve(mixed, "leave_partial")).toMatchObject({ state: "partial", unresolved: false });
    expect(await call("pay_each", { payees: ["paid", "refused", "silent"] })).toMatchObject({
      state: "partial",
      duplicate: true,
    });
  });
});

describe.concurrent("several steps", () => {
  const effectsOf = (bank) => bank.effects().map(({ tool }) => tool);

  test("a later step uses what an earlier one kept", async () => {
    const { confirmed, bank } = await open(({ report_lost_card: { write } }) => {
      write.steps[1].keep = ["replaced_by"];
      const freezeNew = { remote: "cards.freeze", arguments: { card_id: "steps.replace.replaced_by" } };
      write.steps.push({ name: "freeze_new", ...freezeNew, success: 'result.status == "frozen"' });
    });
    expect(await confirmed("report_lost_card", card)).toMatchObject({
      state: "confirmed_success",
      data: { card_id: "card_4" },
    });
    expect(bank.records.cards.map(({ status }) => status)).toEqual(["cancelled", "active", "active", "frozen"]);
  });

  test("G5: a lost step is read back, and the rest follows with no person", async () => {
    const { confirmed, bank, reaches } = await open();
    bank.misbehave("cards.freeze", { after: "drop" });
    const lost = await confirmed("report_lost_card", card);
    expect(lost.state).toBe("unknown");
    await reaches(lost, { state: "confirmed_success" });
    expect(effectsOf(bank)).toEqual(["cards.freeze", "cards.replace"]);
  });

  test("G5: a partial operation is continued without repeating its finished step", async () => {
    const { confirmed, bank, org, cases, reaches } = await open();
    bank.misbehave("cards.replace", noAddress);
    const partial = await confirmed("report_lost_card", card);
    const items = { confirmed: [{ id: "freeze" }], failed: [{ id: "replace", reason: "no_address" }], unresolved: [] };
    expect(partial).toMatchObject({ state: "partial", items });
    expect(await confirmed("report_lost_card", card)).toMatchObject({
      operationId: partial.operationId,
      state: "partial",
    });
    expect(await cases()).toMatchObject([{ operationId: partial.operationId }]);

    await Promise.allSettled([1, 2, 3].map(() => api.continueOperation({ org, id: partial.operationId })));
    await reaches(partial, { state: "confirmed_success" });
    expect(effectsOf(bank)).toEqual(["cards.freeze", "cards.replace"]);
  });

  test("compensation is one recorded write, and closes the original once it is confirmed", async ({ expect }) => {
    const { confirmed, bank, org, cases, reaches } = await open();
    bank.misbehave("cards.replace", noAddress);
    bank.misbehave("cards.unfreeze", { after: "drop" });
    const partial = await confirmed("report_lost_card", card);
    const id = partial.operationId;

    const tries = await Promise.allSettled(
      [1, 2].map(() => api.compensateOperation({ org, id, reason: "The card turned up" })),
    );
    const [undo, ...others] = tries.flatMap(({ value }) => value ?? []);
    expect([undo, others]).toMatchObject([{ state: "unknown", compensates: id }, []]);
    await expect(api.continueOperation({ org, id })).rejects.toMatchObject({ code: "cannot_continue" });
    await reaches(partial, { unresolved: false, reason: "compensated", compensatedBy: undo.operationId });
    await expect.poll(cases).toEqual([]);
    expect(effectsOf(bank)).toEqual(["cards.freeze", "cards.unfreeze"]);
    expect(await confirmed("report_lost_card", card)).toMatchObject({ reason: "possible_duplicate" });
  });

  test("a compensation that the provider refuses leaves the original open", async () => {
    const { confirmed, bank, org, receipt } = await open();
    bank.misbehave("cards.replace", noAddress);
    bank.misbehave("cards.unfreeze", { before: { status: 403 } });
    const partial = await confirmed("report_lost_card", card);
    const undo = await api.compensateOperation({ org, id: partial.operationId, reason: "The card turned up" });
    expect(undo.state).toBe("confirmed_failure");
    expect(await receipt(partial)).toMatchObject({ unresolved: true, remedies: { compensate: { possible: true } } });
  });
});
