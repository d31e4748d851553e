import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { config } from "@onceward/contracts";
import { afterAll, expect, test } from "vitest";
import { startBank } from "./index.ts";

const server = await startBank();
afterAll(server.close);

async function connect(token = server.token) {
  const bank = server.another();
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(bank.url), { requestInit }));
  const refund = (timeout?: number) => {
    const args = { order_id: "o_1", amount_minor: 100, reference: "ref", idempotency_key: "key" };
    return client.callTool({ name: "orders.refund", arguments: args }, undefined, { timeout });
  };
  return { bank, client, refund };
}

test("needs its token", async () => {
  await expect(connect("wrong")).rejects.toMatchObject({ code: 401 });
});

test("repeats a write unless asked to deduplicate", async () => {
  const { bank, refund } = await connect();
  await refund();
  await refund();
  expect(bank.effects()).toHaveLength(2);
  bank.deduplicate();
  expect(await refund()).toEqual(await refund());
  expect(bank.effects()).toHaveLength(3);
});

test.each([
  [{ after: "drop" }, 1],
  [{ before: "drop" }, 0],
  [{ after: { status: 502 } }, 1],
  [{ after: "error" }, 1],
  [{ before: "error" }, 0],
  [{ before: "hang" }, 0],
] as const)("misbehaves once with %j", async (misbehaviour, effects) => {
  const { bank, refund } = await connect();
  bank.misbehave("orders.refund", misbehaviour);
  expect(await refund(500).catch(() => ({ isError: true }))).toMatchObject({ isError: true });
  await expect.poll(() => bank.calls()).toHaveLength(1);
  expect(bank.effects()).toHaveLength(effects);
  expect(await refund()).toMatchObject({ structuredContent: { status: "refunded" } });
});

test("lists a changed definition", async () => {
  const { bank, client } = await connect();
  bank.changeDefinition("cards.freeze", { description: "Changed" });
  expect((await client.listTools()).tools).toContainEqual(expect.objectContaining({ description: "Changed" }));
});

test("its configuration is valid, and uses every tier", () => {
  const tiers = Object.values(config.parse(server.config("demo")).tools).map(({ tier }) => tier);
  expect(new Set(tiers)).toEqual(new Set(["read", "low", "high", "critical"]));
});
