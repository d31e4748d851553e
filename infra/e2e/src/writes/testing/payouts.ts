import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const objectOf = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

/** An HTTP provider that accepts a payout and finishes it later, and one that reports on several payees at once. */
export async function startPayouts() {
  const accepted: string[] = [];
  const finished = new Set<string>();
  const server = createServer(async (request, response) => {
    const reply = (status, body, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    if (request.method === "GET")
      return reply(200, { status: finished.has(request.url.split("/").pop()) ? "paid" : "queued" });
    const { reference, payees } = await json(request);
    if (payees) return reply(200, { results: payees.map((payee) => ({ payee, state: payee })) });
    accepted.push(reference);
    return reply(202, { status: "queued" }, { location: `/payouts/${reference}` });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  /** Adds the connection and its two tools to a configuration. */
  function map(tools, { connections }) {
    connections.payouts = { kind: "http", url, enabled: true, rateLimit: { perMinute: 10_000 } };
    const shared = { connection: "payouts", tier: "low", timeout: "1s", output: { fields: ["status"] } };
    const post = (body) => ({ method: "POST", path: "/payouts", json: { customer: "subject.id", ...body } });
    tools.pay_out = {
      ...shared,
      input: objectOf({ amount: { type: "integer" } }),
      request: post({ amount: "args.amount", reference: "operation.id" }),
      write: {
        identity: ["amount"],
        success: 'result.status == "paid"',
        pending: 'result.status == "queued"',
        pendingFor: "1s",
      },
    };
    const items = {
      each: "result.results",
      id: "item.payee",
      success: 'item.state == "paid"',
      failure: 'item.state == "refused"',
    };
    tools.pay_each = {
      ...shared,
      input: objectOf({ payees: { type: "array", items: { type: "string" } } }),
      request: post({ payees: "args.payees" }),
      write: { identity: ["payees"], items },
    };
  }

  return {
    url,
    map,
    finish: (reference: string) => finished.add(reference),
    effects: (reference: string) => accepted.filter((each) => each === reference).length,
    close: () => server.close().closeAllConnections(),
  };
}
