import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { startBank } from "@onceward/demo-bank";
import { afterAll, beforeAll, test } from "vitest";
import { type Stack, scratchDirectory, startStack } from "./harness/index.ts";

let stack: Stack;
let server: Awaited<ReturnType<typeof startBank>>;
let hookUrl: string;

const posts: { path: string; headers: IncomingHttpHeaders; body: string }[] = [];
const postsTo = (path: string) => posts.filter((post) => post.path === path);
const hook = createServer(async (request, response) => {
  const path = String(request.url);
  posts.push({ path, headers: request.headers, body: await text(request) });
  response.writeHead(path.startsWith("/flaky") && postsTo(path).length === 1 ? 503 : 200).end("ok");
});

beforeAll(async () => {
  server = await startBank();
  await once(hook.listen(0, "127.0.0.1"), "listening");
  hookUrl = `http://127.0.0.1:${(hook.address() as AddressInfo).port}`;
  stack = await startStack({ allowEgress: [server.url, hookUrl] });
});

afterAll(async () => {
  await stack.stop();
  await server.close();
  hook.close();
});

async function organisation(org: string, { readBack = true } = {}) {
  const bank = server.another();
  const config = bank.config(org);
  // Each refund stands alone, so that an unknown one does not block the next.
  config.tools.refund_order.write.resource = "string(args.amount_minor)";
  if (!readBack) delete config.tools.refund_order.write.readBack;
  await stack.apply(config);
  const context = { subject: { id: "c_1", verified: true } };
  return {
    bank,
    context,
    cli: (...args: string[]) => stack.cli(args, { env: { ONCEWARD_ORG: org } }),
    queue: async () => (await stack.api.listCases({ org })).items,
    receipt: (id: string) => stack.api.getOperation({ org, id }),
    trail: async (type: string) => (await stack.api.searchTrail({ org, type })).items,
    async loseRefund(amount_minor: number, fault: object = { after: "drop" }) {
      bank.misbehave("orders.refund", fault);
      const answer = await stack.api.call({
        org,
        tool: "refund_order",
        arguments: { order_id: "o_1", amount_minor },
        context,
      });
      if (answer.state !== "unknown") throw new Error(JSON.stringify(answer));
      return answer.operationId as string;
    },
  };
}

test.concurrent("G6: a lost reply opens a case, which a read-back closes", async ({ expect }) => {
  const { bank, queue, receipt, trail, loseRefund } = await organisation("read-back");
  const operationId = await loseRefund(100);
  await expect.poll(() => trail("case.closed")).toMatchObject([{ operationId }]);
  expect(await receipt(operationId)).toMatchObject({ state: "confirmed_success" });
  expect(await queue()).toEqual([]);
  expect(bank.effects("orders.refund")).toHaveLength(1);
});

test.concurrent("G6, G7: with no read-back, a case waits for a person, whose acts are in the trail", async ({
  expect,
}) => {
  const { cli, queue, receipt, trail, loseRefund } = await organisation("by-hand", { readBack: false });
  const [first, second] = [await loseRefund(100), await loseRefund(200)];
  expect((await queue()).map(({ operationId }) => operationId)).toEqual([first, second]);
  await expect
    .poll(async () => (await queue()).map((each) => each.escalation?.reason))
    .toEqual(["no_read_back", "no_read_back"]);

  await cli("cases", "assign", first, "Payments on-call");
  await stack.api.addCaseNote({ org: "by-hand", id: first, text: "Asked the bank" });
  expect(await stack.api.recheckCases({ org: "by-hand", owned: false })).toEqual({ scheduled: 1 });
  expect(await stack.api.countCases({ org: "by-hand" })).toMatchObject({
    open: 2,
    groups: [{ connection: "bank", open: 2, escalated: 2, unowned: 1 }],
  });
  const page = await stack.api.listCases({ org: "by-hand", limit: 1 });
  expect((await stack.api.listCases({ org: "by-hand", cursor: page.nextCursor })).items).toMatchObject([
    { operationId: second },
  ]);
  expect((await cli("cases", "show", first)).stdout).toMatch(/Payments on-call.*no read-back.*Asked the bank/s);

  const version = String((await receipt(first)).evidenceVersion);
  const resolved = await cli(
    "cases",
    "resolve",
    first,
    "--outcome=applied",
    "--reason=Statement",
    "--evidence-version",
    version,
  );
  expect(resolved).toMatchObject({ code: 0, stdout: expect.stringContaining("confirmed_success") });
  expect(await queue()).toMatchObject([{ operationId: second }]);
  await expect
    .poll(async () => [...new Set((await trail("case")).map(({ type }) => type))].sort())
    .toEqual(["case.assigned", "case.closed", "case.escalated", "case.noted", "case.recheck_requested"]);
});

test.concurrent("G6: the customer's answers resolve cases row by row, in the importer's name", async ({ expect }) => {
  const { cli, queue, receipt, loseRefund } = await organisation("answers", { readBack: false });
  const ids = [
    await loseRefund(1),
    await loseRefund(2, { before: "drop" }),
    await loseRefund(3),
    await loseRefund(4),
  ] as const;
  const file = join(scratchDirectory(), "cases.csv");
  expect((await cli("cases", "export", file)).code).toBe(0);
  const answered = (await readFile(file, "utf8"))
    .replace(`${ids[0]},,`, `${ids[0]},yes,Ledger entry 1`)
    .replace(`${ids[1]},,`, `${ids[1]},no,Never received`)
    .replace(new RegExp(`${ids[2]},,(.*),\\d+\r`), `${ids[2]},yes,Against other evidence$1,99\r`);
  await writeFile(file, answered);
  const results = async (...flags: string[]) =>
    JSON.parse((await cli("cases", "import", file, "--json", ...flags)).stdout).rows.map(({ result }) => result);

  expect(await results()).toEqual(["would_resolve", "would_resolve", "evidence_changed", "unanswered"]);
  expect(await queue()).toHaveLength(4);
  expect(await results("--apply")).toEqual(["resolved", "resolved", "evidence_changed", "unanswered"]);
  expect(await queue()).toHaveLength(2);
  expect(await receipt(ids[1])).toMatchObject({ state: "confirmed_failure" });
  expect((await receipt(ids[0])).steps[0]?.evidence.at(-1)).toMatchObject({
    source: "person",
    note: "Ledger entry 1",
    by: { kind: "key" },
  });

  const again = await stack.api.importCaseAnswers({
    org: "answers",
    csv: answered.replace(",no,", ",yes,"),
    dryRun: false,
  });
  expect(again.rows.slice(0, 2)).toMatchObject([{ result: "already_settled" }, { result: "contradicts" }]);
  const elsewhere = await stack.api.importCaseAnswers({ org: "read-back", csv: answered, dryRun: false });
  expect(elsewhere.rows[2]).toMatchObject({ result: "invalid" });
});

test.concurrent("G4: ageing cases raise one signed alert, which is retried, and its URL stays secret", async ({
  expect,
}) => {
  const org = "ageing";
  const { queue, trail, loseRefund } = await organisation(org, { readBack: false });
  for (const amount of [1, 2, 3]) await loseRefund(amount);
  await queue();
  const path = "/flaky/hook-credential";
  const { signingSecret = "" } = await stack.api.setAlertDestination({ org, url: hookUrl + path, ageingAfter: "1ms" });
  await expect.poll(() => trail("alert.sent")).toHaveLength(1);

  const [refused, { headers, body }] = postsTo(path) as [(typeof posts)[0], (typeof posts)[0]];
  expect(refused).toMatchObject({ body, headers: { "webhook-id": headers["webhook-id"] } });
  expect(JSON.parse(body)).toMatchObject({
    text: expect.stringContaining("3 cases have been open too long"),
    alert: { kind: "ageing_case", connection: "bank", count: 3, tools: ["refund_order"] },
  });
  const signature = createHmac("sha256", Buffer.from(signingSecret.slice("whsec_".length), "base64"))
    .update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)
    .digest("base64");
  expect(headers["webhook-signature"]).toBe(`v1,${signature}`);
  expect((await stack.api.listAlerts({ org })).items).toMatchObject([{ state: "sent", attempts: 2 }]);

  const stored = await stack.servers.sql("select * from policy.alert_destinations");
  const visible = JSON.stringify([
    stored,
    await stack.api.searchTrail({ org }),
    await stack.api.getAlertDestination({ org }),
  ]);
  for (const secret of ["hook-credential", signingSecret]) expect(visible + stack.logs()).not.toContain(secret);
});

test.concurrent("drift raises an alert", async ({ expect }) => {
  const { bank } = await organisation("drift");
  await stack.api.setAlertDestination({ org: "drift", url: `${hookUrl}/drift` });
  bank.changeDefinition("orders.refund", { description: "Refunds, and then some" });
  await stack.api.discover({ org: "drift", name: "bank" });
  await expect
    .poll(() => postsTo("/drift").map(({ body }) => JSON.parse(body).alert))
    .toMatchObject([{ kind: "drift", tools: ["refund_order"] }]);
});

test.concurrent("G3: an alert goes to no private address that the operator has not allowed", async ({
  expect,
  onTestFinished,
}) => {
  const org = "guarded";
  let connections = 0;
  const listener = createServer().on("connection", () => connections++);
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void listener.close());
  await stack.apply({ org });
  await stack.api.setAlertDestination({ org, url: `https://127.0.0.1:${(listener.address() as AddressInfo).port}/` });
  expect(await stack.api.testAlertDestination({ org })).toEqual({ outcome: "failed", failure: "address_refused" });
  expect(connections).toBe(0);
  await stack.api.removeAlertDestination({ org });
  expect(await stack.api.testAlertDestination({ org })).toEqual({ outcome: "no_destination" });
});

test.concurrent("the reconciler reports its heartbeat and each outbox's lag", async ({ expect }) => {
  await expect
    .poll(() => stack.api.getReconcilerHealth({ org: "read-back" }))
    .toMatchObject({
      healthy: true,
      heartbeatAt: expect.any(String),
      outboxes: ["invoker", "policy", "reconciler"].map((service) => ({ service, oldestMs: expect.any(Number) })),
    });
});
