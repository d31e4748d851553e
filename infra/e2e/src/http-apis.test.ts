import { createHmac, randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, test } from "vitest";
import { type Stack, startStack } from "./harness/index.ts";
import { adyenCheckout, adyenSecrets, notification, refundValidators } from "./testing/adyen-checkout.ts";
import { type HttpProvider, startHttpProvider } from "./testing/http-provider.ts";
import { callAndConfirm, checkData, checkFile, exampleConfig, readCheckJson } from "./testing/worked-examples.ts";

let stack: Stack;
let provider: HttpProvider;

beforeAll(async () => {
  provider = await startHttpProvider();
  stack = await startStack({ allowEgress: [provider.url] });
});

afterAll(async () => {
  await stack?.stop();
  provider?.close();
});

/** An organisation of the test's own, as its platform and its providers see it. */
function organisation() {
  const org = `org-${randomUUID()}`;
  const receipt = ({ operationId }) => stack.api.getOperation({ org, id: operationId });
  return {
    org,
    receipt,
    stateOf: async (answer) => (await receipt(answer)).state,
    eventsOf: async (answer) => (await receipt(answer)).steps[0].evidence.filter(({ source }) => source === "event"),
    call: (tool: string, args: object) =>
      callAndConfirm(stack.api, { org, tool, arguments: args, context: { subject: { id: "c_1", verified: true } } }),
    async post(connection: string, body: string, headers = {}) {
      const init = { method: "POST", body, headers: { "content-type": "application/json", ...headers } };
      const response = await fetch(`${stack.url}/hooks/${org}/${connection}`, init);
      return { status: response.status, text: await response.text() };
    },
  };
}

describe.concurrent("hand-written requests", () => {
  const input = { type: "object", required: ["id"], properties: { id: { type: "string" }, note: { type: "string" } } };
  const key = Buffer.from("a secret shared with the provider");

  async function withTool(api, tool, connection = {}) {
    const acme = organisation();
    const connections = { api: { kind: "http", url: provider.mount(api), enabled: true, ...connection } };
    const tools = { act: { connection: "api", tier: "low", input, output: { fields: ["state"] }, ...tool } };
    await stack.api.applyConfig({ org: acme.org, connections, tools });
    return acme;
  }

  function standardWebhook(id: string, event: object): [string, object] {
    const [body, timestamp] = [JSON.stringify(event), String(Math.floor(Date.now() / 1000))];
    const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
    return [body, { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` }];
  }

  const payout = {
    request: { method: "POST", path: "/cards/{id}/payouts", params: { id: "args.id" }, form: { note: "args.note" } },
    bind: { "form.payee.id": "subject.id" },
  };

  test("G2: a form goes out under its key, and a 202 is followed to its status URL", async ({ expect }) => {
    const requests = [];
    const api = (request) => {
      requests.push(request);
      if (request.method === "POST") return { status: 202, body: {}, headers: { location: "../../jobs/7" } };
      return { body: { state: request.path === "/jobs/7" && requests.length > 2 ? "paid" : "running" } };
    };
    const write = {
      identity: ["id"],
      idempotencyKey: { header: "Idempotency-Key" },
      success: 'result.state == "paid"',
      pending: 'result.state == "running"',
    };
    const acme = await withTool(api, { ...payout, write });

    expect(await acme.call("act", { id: "../admin" })).toMatchObject({ state: "not_attempted" });
    const answer = await acme.call("act", { id: "a?b" });
    expect(answer.state).toBe("in_progress");
    await expect.poll(() => acme.stateOf(answer)).toBe("confirmed_success");
    expect(requests.filter(({ method }) => method === "POST")).toMatchObject([
      {
        path: "/cards/a%3Fb/payouts",
        body: "payee%5Bid%5D=c_1",
        headers: { "idempotency-key": (await acme.receipt(answer)).steps[0].key },
      },
    ]);
  });

  test("a read follows the provider's pages", async ({ expect }) => {
    const api = ({ query }) => ({
      body: { items: [{ id: `${query.owner} ${query.after ?? "first"}` }], next: query.after ? null : "p2" },
    });
    const acme = await withTool(api, {
      tier: "read",
      input: { type: "object" },
      request: { method: "GET", path: "/items" },
      bind: { "query.owner": "subject.id" },
      output: { fields: ["items[].id"], paging: { next: "result.next", argument: "after" } },
    });
    const first = await acme.call("act", {});
    expect(first).toMatchObject({ data: { items: [{ id: "c_1 first" }] }, complete: false });
    expect(await acme.call("act", { cursor: first.cursor })).toMatchObject({ data: { items: [{ id: "c_1 p2" }] } });
  });

  test("G6: an event that names only the provider's reference waits for the reply that gives it", async ({
    expect,
  }) => {
    const event = { type: "paid", payout: "po_1", holder: "Private Name" };
    let stored = [];
    const api = async () => {
      await acme.post("api", ...standardWebhook("m_1", event));
      stored = await stack.servers.sql("select waiting from invoker.provider_events where waiting like $1", [
        `%${acme.org}%`,
      ]);
      return { body: { id: "po_1", state: "queued" } };
    };
    const write = {
      identity: ["id"],
      pending: 'result.state == "queued"',
      reference: "result.id",
      events: { applied: 'event.type == "paid"' },
    };
    const verify = { kind: "standard_webhooks", secret: `whsec_${key.toString("base64")}` };
    const acme = await withTool(api, { ...payout, write }, { events: { verify, reference: "event.payout" } });

    const answer = await acme.call("act", { id: "card_1" });
    await expect.poll(() => acme.stateOf(answer)).toBe("confirmed_success");
    expect(stored.map(({ waiting }) => JSON.parse(waiting).event)).toEqual([{ type: "paid" }]);
    expect((await acme.post("api", ...standardWebhook("m_1", event))).status).toBe(200);
    expect(await acme.eventsOf(answer)).toHaveLength(1);
  });

  test("G6: an event settles nothing without the password, or in another organisation", async ({ expect }) => {
    const write = { identity: ["id"], pending: "true", events: { applied: "event.paid" } };
    const events = { verify: { kind: "basic", username: "bank", password: "s3cret" }, operation: "event.ours" };
    const [acme, other] = await Promise.all(
      [1, 2].map(() => withTool(() => ({ body: {} }), { ...payout, write }, { events })),
    );
    const answer = await acme.call("act", { id: "card_1" });
    const body = JSON.stringify({ ours: answer.operationId, paid: true });
    const as = (credentials) => ({ authorization: `Basic ${btoa(credentials)}` });

    expect((await acme.post("api", body, as("bank:guess"))).status).toBe(401);
    expect((await acme.post("elsewhere", body, as("bank:s3cret"))).status).toBe(404);
    expect((await other.post("api", body, as("bank:s3cret"))).status).toBe(200);
    expect(await acme.stateOf(answer)).toBe("in_progress");
    await acme.post("api", body, as("bank:s3cret"));
    expect(await acme.stateOf(answer)).toBe("confirmed_success");
  });
});

describe.skipIf(!checkData).concurrent("the Adyen example (skipped without ONCEWARD_CHECK_DATA)", () => {
  const validators = checkData && refundValidators(readCheckJson("adyen-checkout-v71.json"));
  const order = { customer_id: "c_1", psp_reference: "PAY1", currency: "EUR", refundable_minor: 5000 };
  const orders = {
    "/orders/o_1": order,
    "/orders/o_2": { ...order, psp_reference: "PAY2" },
    "/orders/o_theirs": { ...order, customer_id: "c_2" },
    "/orders/o_unpaid": { ...order, psp_reference: "UNKNOWN" },
  };

  async function merchant() {
    const acme = organisation();
    const adyen = adyenCheckout(validators);
    const shop = ({ path }) => (orders[path] ? { body: orders[path] } : { status: 404, body: "No such order" });
    const config = exampleConfig("adyen", acme.org, { adyen: provider.mount(adyen.api), shop: provider.mount(shop) });
    config.connections.adyen.openapi = checkFile("adyen-checkout-v71.json");
    await stack.apply(config, { ...adyenSecrets, SHOP_TOKEN: "test-shop-token" });
    return {
      ...acme,
      adyen,
      refund: (order_id = "o_1") => acme.call("refund_order", { order_id, amount_minor: 1200 }),
      notify: (...notificationItems) => acme.post("adyen", JSON.stringify({ live: "false", notificationItems })),
    };
  }

  test("G6: a refund is in progress until its webhook, and a later REFUND_FAILED reopens it", async ({ expect }) => {
    const acme = await merchant();
    const answer = await acme.refund();
    const [refund] = acme.adyen.refunds;
    expect(answer.state).toBe("in_progress");
    expect(refund).toMatchObject({
      paymentPspReference: "PAY1",
      amount: { value: 1200, currency: "EUR" },
      reference: answer.operationId,
    });

    const altered = notification(refund, "REFUND", "false");
    altered.NotificationRequestItem.success = "true";
    expect((await acme.notify(altered)).status).toBe(401);
    await acme.notify(notification({ ...refund, amount: { value: 1, currency: "EUR" } }, "REFUND"));
    expect(await acme.stateOf(answer)).toBe("in_progress");

    const deliveries = await Promise.all([1, 2, 3].map(() => acme.notify(notification(refund, "REFUND"))));
    expect(deliveries).toEqual(Array(3).fill({ status: 200, text: "[accepted]" }));
    expect(await acme.stateOf(answer)).toBe("confirmed_success");

    await acme.notify(notification({ ...refund, reference: undefined }, "REFUND_FAILED"));
    expect(await acme.stateOf(answer)).toBe("unknown");
    expect((await acme.eventsOf(answer)).map(({ finding }) => finding)).toEqual(["inconclusive", "applied", "failed"]);
    await expect
      .poll(async () => (await stack.api.listCases({ org: acme.org })).items)
      .toMatchObject([{ operationId: answer.operationId }]);
    expect(stack.logs() + JSON.stringify(await acme.receipt(answer))).not.toContain("private@shopper.example");
  });

  test("G5: a lost reply is sent again under the same key, and refunds once", async ({ expect }) => {
    const acme = await merchant();
    acme.adyen.onNextRequest = () => "drop";
    const answer = await acme.refund();
    expect(answer.state).toBe("unknown");
    await expect.poll(() => acme.stateOf(answer)).toBe("in_progress");

    const [first, again, ...more] = acme.adyen.requests.map(({ headers, body }) => [headers["idempotency-key"], body]);
    expect([again, more]).toEqual([first, []]);
    expect(acme.adyen.refunds).toHaveLength(1);
    await acme.notify(notification(acme.adyen.refunds[0], "REFUND"));
    expect(await acme.stateOf(answer)).toBe("confirmed_success");
  });

  test("G6: a 422 is a confirmed failure, and another customer's order is never sent", async ({ expect }) => {
    const acme = await merchant();
    expect(await acme.refund("o_theirs")).toMatchObject({ state: "not_attempted" });
    expect(acme.adyen.requests).toEqual([]);
    expect(await acme.refund("o_unpaid")).toMatchObject({ state: "confirmed_failure", reason: "refund_refused" });
  });

  test("G6: one webhook settles several refunds, even one whose reply is still on its way", async ({ expect }) => {
    const acme = await merchant();
    const first = await acme.refund("o_1");
    acme.adyen.onNextRequest = async () => {
      const [one, two] = acme.adyen.refunds;
      const strangers = { ...one, pspReference: "OTHER", reference: "till-7" };
      await acme.notify(
        notification(one, "REFUND", "false"),
        notification(strangers, "REFUND"),
        notification(two, "REFUND"),
      );
    };
    expect(await acme.refund("o_2")).toMatchObject({ state: "confirmed_success" });
    expect(await acme.stateOf(first)).toBe("confirmed_failure");
  });
});
