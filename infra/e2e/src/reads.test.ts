import { readFileSync } from "node:fs";
import { join } from "node:path";
import { everyMode, violations } from "@onceward/schemas/testing";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Stack, startStack } from "./harness/index.ts";
import { startOtlpReceiver } from "./testing/otlp-receiver.ts";
import { startScriptedProvider } from "./testing/scripted-provider.ts";

let provider: Awaited<ReturnType<typeof startScriptedProvider>>;
let stack: Stack;
const collector = await startOtlpReceiver();

beforeAll(async () => {
  provider = await startScriptedProvider();
  stack = await startStack({
    allowEgress: [provider.url],
    replicas: { invoker: 2 },
    env: { ONCEWARD_LOG_LEVEL: "debug", ...collector.env },
  });
});

afterAll(async () => {
  await stack?.stop();
  provider?.close();
  collector.close();
});

const schemaOf = (...names: string[]) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
});
const structured = (structuredContent, text = "") => ({ structuredContent, content: [{ type: "text", text }] });
const connection = (kind: string, url: string, more = {}) => ({ kind, url, enabled: true, breakAfter: 100, ...more });
const rateLimit = { perMinute: 100, perSubjectPerMinute: 100 };
const read = (mapping) => ({ connection: "main", tier: "read", rateLimit, ...mapping });

function caller(org: string) {
  return (tool: string, args = {}, subject = "c_1") =>
    stack.api.call({
      org,
      tool,
      arguments: args,
      context: { subject: { id: subject, verified: true }, conversationId: "talk" },
    });
}

async function readToTheEnd(call, tool: string) {
  const pages = [await call(tool)];
  while (pages.at(-1).cursor) pages.push(await call(tool, { cursor: pages.at(-1).cursor }));
  return pages;
}

const orders = Array.from({ length: 12 }, (_, id) => ({ id }));
const idsOf = (pages) => pages.map(({ data }) => data.orders.map(({ id }) => id));

test.concurrent("G2: a cursor leads through trimmed and upstream pages, for its subject and its call only", async () => {
  const asked = [];
  const list = (args) => {
    asked.push(args);
    const start = Number(args.after ?? 0);
    return structured({
      orders: orders.slice(start, start + 5),
      next: start + 5 < orders.length ? String(start + 5) : null,
    });
  };
  const url = provider.serveMcp("/paging", [
    { name: "list", inputSchema: schemaOf("customer", "state", "after"), call: list },
  ]);
  const output = { fields: ["orders[].id"], maxItems: 3, paging: { next: "result.next", argument: "after" } };
  const mapping = read({ remote: "list", bind: { customer: "subject.id" }, output });
  await stack.apply({
    org: "paging",
    connections: { main: connection("mcp", url) },
    tools: { list: mapping, other: mapping },
  });
  const call = caller("paging");

  const pages = await readToTheEnd(call, "list");
  expect(idsOf(pages)).toEqual([
    [0, 1, 2],
    [3, 4],
    [5, 6, 7],
    [8, 9],
    [10, 11],
  ]);
  expect(pages.map(({ complete }) => complete)).toEqual([false, false, false, false, true]);
  expect(asked.at(-1)).toEqual({ customer: "c_1", after: "10" });

  const { cursor } = pages[0];
  const refusals = await Promise.all([
    call("list", { cursor }, "c_2"),
    call("list", { cursor, state: "open" }),
    call("other", { cursor }),
    call("list", { cursor: `${cursor.slice(0, -1)}x` }),
  ]);
  for (const refusal of refusals)
    expect(refusal).toMatchObject({ state: "not_attempted", reason: "invalid_cursor", next: "correct" });
  expect(await call("list", { after: "5" })).toMatchObject({ state: "not_attempted", issues: [{ path: ["after"] }] });
  expect(asked).toHaveLength(5);
});

test.concurrent("an HTTP API is paged by number, while its Link header says that there is more", async () => {
  provider.serve("/numbered/orders", ({ query }) => {
    const page = Number(query.get("page"));
    return {
      headers: page < 3 ? { link: '<?page=next>; rel="next"' } : {},
      body: { orders: orders.slice(page * 4 - 4, page * 4) },
    };
  });
  const paging = { argument: "page", first: 1, next: "has(http.headers.link) ? page.number + 1 : null" };
  const list = read({
    access: "public",
    input: schemaOf(),
    request: { method: "GET", path: "/orders" },
    output: { fields: ["orders[].id"], paging },
  });
  await stack.apply({
    org: "numbered",
    connections: { main: connection("http", `${provider.url}/numbered`) },
    tools: { list },
  });
  expect(idsOf(await readToTheEnd(caller("numbered"), "list"))).toEqual([
    [0, 1, 2, 3],
    [4, 5, 6, 7],
    [8, 9, 10, 11],
  ]);
});

test.concurrent("empty, missing, partial, denied and unavailable stay distinct, and no number is rounded", async () => {
  const replies = {
    empty: { body: { orders: [] } },
    missing: { body: { orders: [{ id: 1 }] } },
    partial: { body: { orders } },
    lacking: { body: { orders: [{ total: 1 }] } },
    down: { status: 500 },
    exact: {
      headers: { "content-type": "application/json" },
      body: '{"orders":[{"id":9007199254740993,"total":0.1}]}',
    },
  };
  provider.serve("/outcomes/orders", ({ query }) => replies[query.get("kind")]);
  const list = read({
    access: "public",
    input: schemaOf("kind"),
    request: { method: "GET", path: "/orders", query: { kind: "args.kind" } },
    rules: [{ deny: 'args.kind == "denied"', reason: "not_yours" }],
    output: { fields: ["orders[].id", "orders[].total"], required: ["orders[].id"], maxItems: 2 },
  });
  await stack.apply({
    org: "outcomes",
    connections: { main: connection("http", `${provider.url}/outcomes`) },
    tools: { list },
  });
  const answer = (kind: string) => caller("outcomes")("list", { kind });

  expect(await answer("empty")).toMatchObject({
    state: "empty",
    complete: true,
    data: { orders: [] },
    asOf: expect.any(String),
  });
  expect(await answer("missing")).toMatchObject({
    state: "ok",
    complete: true,
    data: { orders: [{ id: 1, total: null }] },
  });
  expect(await answer("partial")).toMatchObject({ state: "ok", complete: false, data: { orders: { length: 2 } } });
  expect(await answer("denied")).toMatchObject({ state: "not_attempted", reason: "not_yours" });
  expect(await answer("down")).toMatchObject({ state: "unavailable", reason: "provider_error" });
  expect(await answer("lacking")).toMatchObject({ state: "invalid_response", reason: "required_field_missing" });
  expect((await answer("exact")).data).toEqual({ orders: [{ id: "9007199254740993", total: 0.1 }] });
});

test.concurrent("G4: a planted secret reaches no reply, log, span, event or table", async ({ expect }) => {
  const secret = "planted7f3a91c2";
  const good = { owner: "c_1", status: "done" };
  const plantings = {
    field: structured({ ...good, token: secret }),
    nested: structured({ ...good, note: { inner: secret } }),
    copy: structured(good, secret),
    text: { content: [{ type: "text", text: `Failed: ${secret}` }] },
    error: { isError: true, content: [{ type: "text", text: secret }] },
    page: { http: { status: 500, body: `<html>${secret}</html>` } },
    broken: { http: { headers: { "content-type": "application/json" }, body: `{"${secret}` } },
  };
  const tool = (name: string, call) => ({ name, inputSchema: schemaOf("where", "reference"), call });
  const plant = ({ where }) => plantings[where];
  const tools = [tool("get", plant), tool("act", plant), tool("fine", () => structured(good))];
  const url = provider.serveMcp("/planted", tools, { "x-debug": secret, "set-cookie": `id=${secret}` });
  let tokenRequests = 0;
  const tokenUrl = provider.serve("/planted/token", () => {
    tokenRequests++;
    return { status: 400, body: { error: secret, error_description: secret } };
  });

  const output = { fields: ["status", "note"] };
  const lookups = { it: { remote: "get", arguments: { where: "args.where" }, fields: ["owner", "note"] } };
  const write = {
    identity: ["where"],
    resource: "args.where",
    success: 'result.status == "done"',
    keep: ["status", "note"],
    readBack: {
      remote: "get",
      arguments: { where: "args.where", reference: "operation.id" },
      applied: "result.reference == operation.id",
    },
  };
  const oauth = { kind: "oauth_client_credentials", clientId: "id", clientSecret: { env: "CLIENT_SECRET" }, tokenUrl };
  const config = {
    org: "planted",
    connections: {
      main: connection("mcp", url),
      oauth: connection("http", `${provider.url}/planted`, { auth: oauth }),
    },
    tools: {
      read: read({ remote: "get", access: "public", output }),
      looked_up: read({ remote: "fine", lookups, owns: "lookups.it.owner == subject.id", output }),
      write: read({ remote: "act", tier: "low", access: "public", bind: { reference: "operation.id" }, output, write }),
      oauth: read({
        connection: "oauth",
        access: "public",
        input: schemaOf(),
        request: { method: "GET", path: "/" },
        output,
      }),
    },
  };
  const applied = await stack.apply(config, { CLIENT_SECRET: "client-secret" });

  const [org, call] = ["planted", caller("planted")];
  const answers = { read: [], looked_up: [], write: [], oauth: [await call("oauth")] };
  for (const where of Object.keys(plantings)) {
    for (const name of ["read", "looked_up", "write"]) answers[name].push(await call(name, { where }));
  }
  const statesOf = (name: string) => answers[name].map(({ state }) => state);
  expect(statesOf("read")).toEqual([
    "ok",
    "ok",
    "ok",
    "invalid_response",
    "unavailable",
    "unavailable",
    "invalid_response",
  ]);
  expect(statesOf("looked_up")).toEqual([...Array(3).fill("ok"), ...Array(4).fill("not_attempted")]);
  expect(statesOf("write")).toEqual([...Array(3).fill("confirmed_success"), ...Array(4).fill("unknown")]);
  expect(statesOf("oauth")).toEqual(["not_attempted"]);
  expect(tokenRequests).toBeGreaterThan(0);

  const receipts = () => Promise.all(answers.write.map(({ operationId: id }) => stack.api.getOperation({ org, id })));
  const wasReadBack = (receipt) => JSON.stringify(receipt).includes("read_back");
  await expect.poll(async () => (await receipts()).filter(wasReadBack).length).toBeGreaterThanOrEqual(4);
  const trail = await stack.api.searchTrail({ org, limit: 500 });
  expect(trail.items.filter(({ type }) => type === "call.answered")).toHaveLength(Object.values(answers).flat().length);

  const tables = await stack.servers.sql(
    "select format('%I.%I', schemaname, tablename) as name from pg_tables where schemaname not in ('pg_catalog', 'information_schema')",
  );
  const rows = await Promise.all(tables.map(({ name }) => stack.servers.sql(`select entry::text from ${name} entry`)));
  const dryRun = await stack.api.dryRunCall({
    org,
    tool: "looked_up",
    arguments: { where: "nested" },
    context: { subject: { id: "c_1" } },
  });
  await expect.poll(() => collector.spans.filter(({ name }) => name === "reconcile").length).toBeGreaterThanOrEqual(4);
  const places = {
    applied,
    answers,
    dryRun,
    trail,
    rows,
    receipts: await receipts(),
    cases: await stack.api.listCases({ org }),
    logs: stack.logs(),
    spans: collector.spans,
  };
  // Postgres prints a bytea column in hexadecimal.
  const spellings = new RegExp(`.{0,80}(${secret}|${Buffer.from(secret).toString("hex")})`);
  for (const [place, content] of Object.entries(places))
    expect(JSON.stringify(content).match(spellings)?.[0], place).toBeUndefined();
  expect(JSON.stringify(rows)).toContain(answers.write[0].operationId);
});

const folder = process.env.ONCEWARD_CHECK_DATA;

test.skipIf(!folder)(
  "386 public definitions are discovered, mapped and exported (skipped without ONCEWARD_CHECK_DATA)",
  async () => {
    const load = (file: string) => JSON.parse(readFileSync(join(folder, file), "utf8"));
    const servers = Object.entries({ github: load("github-tools.json").tools, ...load("mcp-servers.json") });
    const definitions = servers.flatMap(([server, tools]) =>
      tools.map((tool) => ({ ...tool, name: `${server}/${tool.name}` })),
    );
    expect(definitions).toHaveLength(386);

    // One request to OpenAI takes at most 128 tools.
    for (let start = 0; start < definitions.length; start += 100) {
      const [org, share] = [`public-${start}`, definitions.slice(start, start + 100)];
      const connections = { main: connection("mcp", provider.serveMcp(`/${org}`, share)) };
      const mappings = share.map(({ name }, index) => [
        `tool_${index}`,
        read({ remote: name, access: "public", output: { fields: ["text"] } }),
      ]);
      await stack.apply({ org, connections, tools: Object.fromEntries(mappings) });
      for (const { format, strict } of everyMode) {
        const { tools, leftOut } = await stack.api.getCatalogue({ org, format, strict });
        expect(leftOut).toBeUndefined();
        expect(JSON.stringify(tools).match(/"name":"tool_\d+"/g)).toHaveLength(share.length);
        expect(violations(format, tools)).toEqual([]);
      }
    }
  },
);
