// A durable write in DBOS: one workflow of one step, keyed by the caller, which calls the provider.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { DBOS } from "@dbos-inc/dbos-sdk";
import { request } from "undici";

const { PORT, PROVIDER_URL, POSTGRES_URL } = process.env;

async function callProvider(params) {
  const { body } = await request(PROVIDER_URL, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  return (await body.json()).result.structuredContent;
}

const refund = DBOS.registerWorkflow((params) => DBOS.runStep(() => callProvider(params), { name: "call" }), {
  name: "refund",
});

DBOS.setConfig({
  name: "bench",
  systemDatabaseUrl: POSTGRES_URL,
  systemDatabasePoolSize: 20,
  enableOTLP: false,
  tracingEnabled: false,
  runAdminServer: false,
  logLevel: "error",
});
await DBOS.launch();

createServer(async (incoming, response) => {
  const { key, params } = await json(incoming);
  const result = await DBOS.withNextWorkflowID(key, () => refund(params));
  response.setHeader("content-type", "application/json").end(JSON.stringify(result));
}).listen(Number(PORT), "127.0.0.1", () => console.log("ready"));
