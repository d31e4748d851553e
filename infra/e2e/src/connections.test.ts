import { randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import {
  authorisationServer,
  type Handler,
  json,
  listen,
  scriptedMcp,
  selfSigned,
  textResult,
} from "@onceward/upstream/testing";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePort, type Stack, startStack } from "./harness/index.ts";

const serverIdentity = selfSigned("IP:127.0.0.1");
const clientIdentity = selfSigned("DNS:onceward.example");

// Each organisation has the paths that hold its name, on servers that all share.
const handlers = new Map<string, Handler>();
const route: Handler = (seen, response, request) => {
  const handle = seen.url
    .split(/[/?]/)
    .map((segment) => handlers.get(segment))
    .find(Boolean);
  return handle ? handle(seen, response, request) : response.writeHead(404).end();
};
const provider = await listen(route);
const authority = await listen(route);
const mutual = await listen(route, { ...serverIdentity, ca: clientIdentity.cert, requestCert: true });
const deadHost = `127.0.0.1:${await freePort()}`;

let stack: Stack;
beforeAll(async () => {
  stack = await startStack({
    replicas: { invoker: 2 },
    allowEgress: [provider.host, authority.host, mutual.host, deadHost],
  });
});
afterAll(async () => {
  await stack.stop();
  for (const server of [provider, authority, mutual]) server.close();
});

const times = <Result>(count: number, run: () => Promise<Result>) => Promise.all(Array.from({ length: count }, run));

function customer(org: string, admits: (seen) => boolean = () => true) {
  const mcp = scriptedMcp({ stateful: false });
  mcp.on["tools/call"] = ({ reply }) => reply(textResult({ ok: true }));
  handlers.set(org, (seen, response) => {
    if (seen.url.includes("well-known")) return response.writeHead(404).end();
    return admits(seen) ? mcp.handle(seen, response) : json(response, { error: "SECRET-refusal" }, 401);
  });
  const named = { org, name: "bank" };

  async function connect(settings: object = {}) {
    await stack.api.putOrganisation({ org });
    const rateLimit = { perMinute: 100_000 };
    await stack.api.putConnection({
      ...named,
      connection: { kind: "mcp", url: `${provider.origin}/${org}`, enabled: true, rateLimit, ...settings },
    });
  }

  async function map(settings: object = {}) {
    await stack.api.discover(named);
    const rateLimit = { perMinute: 100_000, perSubjectPerMinute: 100_000 };
    const mapping = {
      connection: "bank",
      remote: "echo",
      tier: "read",
      access: "public",
      output: { fields: ["ok"] },
      rateLimit,
    };
    await stack.api.putMapping({ org, tool: "echo", mapping: { ...mapping, ...settings } });
  }

  return {
    mcp,
    named,
    connect,
    map,
    call: async () =>
      (await stack.api.call({ org, tool: "echo", context: { subject: { id: "c_1", verified: true } } })).state,
    health: () => stack.api.getConnectionHealth(named),
    trail: async (type: string) => (await stack.api.searchTrail({ org, type })).items,
  };
}

function oauthCustomer(org: string) {
  const server = authorisationServer(`${authority.origin}/${org}-authority`);
  handlers.set(`${org}-authority`, server.handle);
  const bank = customer(org, server.admits);
  async function consent() {
    const { url } = await stack.api.authoriseConnection(bank.named);
    const callback = (await fetch(url, { redirect: "manual" })).headers.get("location") as string;
    expect((await fetch(callback)).status).toBe(200);
    return callback;
  }
  const refreshes = () => server.tokenRequests.filter((form) => form.get("grant_type") === "refresh_token");
  return { ...bank, server, consent, refreshes };
}

describe.concurrent("credentials", () => {
  test.for([
    ["bearer", { token: "SECRET-token\n" }, { authorization: "Bearer SECRET-token" }],
    ["header", { name: "X-Api-Key", value: "SECRET-key" }, { "x-api-key": "SECRET-key" }],
    [
      "basic",
      { username: "u", password: "SECRET-pä" },
      { authorization: `Basic ${Buffer.from("u:SECRET-pä").toString("base64")}` },
    ],
  ])("G7: a %s credential is sent, and its unsealing is in the trail", async ([kind, auth, headers], { expect }) => {
    const bank = customer(kind);
    await bank.connect({ auth: { kind, ...auth } });
    await bank.map();
    expect(await bank.call()).toBe("ok");
    expect(bank.mcp.seen("tools/call")).toMatchObject([{ headers }]);
    expect((await bank.trail("credential.unsealed"))[0]).toMatchObject({
      connection: "bank",
      details: { path: expect.stringMatching(/^auth\./) },
    });
  });

  test("a refused credential needs attention, and its replacement works from the next call on", async ({ expect }) => {
    let token = "SECRET-old";
    const bank = customer("rotated", ({ headers }) => headers.authorization === `Bearer ${token}`);
    await bank.connect({ auth: { kind: "bearer", token } });
    await bank.map();
    token = "SECRET-new";
    expect(await bank.call()).not.toBe("ok");
    await expect.poll(bank.health).toMatchObject({ state: "needs_attention" });

    await bank.connect({ auth: { kind: "bearer", token } });
    expect(await times(6, bank.call)).toEqual(Array(6).fill("ok"));
    await expect.poll(bank.health).toMatchObject({ state: "healthy", lastMinute: { used: 7 } });
    expect(await bank.trail("credential.failing")).toHaveLength(1);
    expect(await bank.trail("credential.recovered")).toHaveLength(1);
  });

  test("mutual TLS works with a private authority", async ({ expect }) => {
    const bank = customer("mutual");
    const tls = { ca: serverIdentity.cert, certificate: clientIdentity.cert, key: clientIdentity.key };
    await bank.connect({ url: `${mutual.origin}/mutual`, tls });
    await bank.map();
    expect(await bank.call()).toBe("ok");
  });

  test("G2: a server can check the subject and the operation against the published key", async ({ expect }) => {
    const bank = customer("signed");
    await bank.connect({ subjectToken: {} });
    await bank.map({ tier: "low", write: { identity: [], success: "result.ok == true" } });
    expect(await bank.call()).toBe("confirmed_success");
    const issuer = `${stack.url}/v1/orgs/signed/connections/bank`;
    const token = bank.mcp.seen("tools/call")[0].headers["onceward-subject"] as string;
    const keys = createRemoteJWKSet(new URL(`${issuer}/jwks.json`));
    const { payload } = await jwtVerify(token, keys, { issuer, audience: `${provider.origin}/signed` });
    const [{ operationId }] = (await stack.api.listOperations({ org: "signed" })).items;
    expect(payload).toMatchObject({ sub: "c_1", operation_id: operationId, tool: "echo", exp: payload.iat + 60 });
    expect(await stack.api.getSubjectTokenKeys({ org: "nobody", name: "bank" })).toEqual({ keys: [] });
  });
});

describe.concurrent("OAuth", () => {
  test("replicas share one client token, and replace it when the server rejects it", async ({ expect }) => {
    const bank = oauthCustomer("machine");
    const { issuer, clientSecret } = bank.server;
    await bank.connect({ auth: { kind: "oauth_client_credentials", issuer, clientId: "client", clientSecret } });
    await bank.map();
    expect(await times(10, bank.call)).toEqual(Array(10).fill("ok"));
    expect(bank.server.tokenRequests).toHaveLength(1);
    bank.server.accessTokens.clear();
    expect(await bank.call()).toBe("ok");
    expect(bank.server.tokenRequests).toHaveLength(2);
  });

  test("calls on two replicas meet a token that ends within their timeout, and refresh it once", async ({ expect }) => {
    const bank = oauthCustomer("refreshed");
    await bank.connect({
      auth: { kind: "oauth_authorization_code", issuer: bank.server.issuer },
      rateLimit: { concurrent: 40 },
    });
    bank.server.expiresIn = "100";
    await bank.consent();
    await bank.map({ timeout: "100s" });
    expect(bank.refreshes()).toEqual([]);

    bank.server.expiresIn = 3600;
    bank.server.beforeToken = () => expect.poll(bank.health).toMatchObject({ underWay: { used: 12 } });
    expect(await times(12, bank.call)).toEqual(Array(12).fill("ok"));
    expect(bank.refreshes()).toHaveLength(1);

    // The refresh token that was saved is the winner's.
    bank.server.beforeToken = async () => {};
    bank.server.accessTokens.clear();
    expect(await bank.call()).toBe("ok");
  });

  test("a revoked grant needs attention until an administrator consents again", async ({ expect }) => {
    const bank = oauthCustomer("revoked");
    await bank.connect({ auth: { kind: "oauth_authorization_code", issuer: bank.server.issuer } });
    await expect(bank.map()).rejects.toThrow("onceward connections authorise bank");
    const callback = await bank.consent();
    expect((await fetch(callback)).status).toBe(400);
    await bank.map();

    bank.server.accessTokens.clear();
    bank.server.refreshTokens.clear();
    for (let count = 0; count < 4; count++) expect(await bank.call()).not.toBe("ok");
    expect(bank.refreshes()).toHaveLength(1);
    await expect.poll(bank.health).toMatchObject({ state: "needs_attention" });

    await bank.consent();
    expect(await times(6, bank.call)).toEqual(Array(6).fill("ok"));
    await expect.poll(bank.health).toMatchObject({ state: "healthy" });
    expect(await bank.trail("credential.authorised")).toHaveLength(2);
  });
});

describe.concurrent("connections test", () => {
  test.for(
    [
      ["guard", { url: provider.origin.replace("127.0.0.1", "localhost") }, "--allow-egress"],
      ["connect", { url: `http://${deadHost}` }, "ECONNREFUSED"],
      ["tls", { url: mutual.origin }, "tls.ca"],
      ["tls", { url: mutual.origin, tls: { ca: serverIdentity.cert } }, "mutual TLS"],
      ["auth", { auth: { kind: "bearer", token: "SECRET-wrong" } }, "HTTP 401"],
      ["protocol", { url: `${provider.origin}/wrong-path` }, "Check the path"],
    ].map((row, index) => [...row, `stage${index}`]),
  )("names the stage %s", async ([stage, settings, advice, org], { expect }) => {
    const bank = customer(org, () => false);
    await bank.connect(settings);
    const { ok, stages } = await stack.api.testConnection(bank.named);
    expect(ok).toBe(false);
    expect(stages.filter(({ state }) => state === "failed")).toEqual([
      { stage, state: "failed", detail: expect.stringContaining(advice) },
    ]);
  });

  test("prints what the server speaks", async ({ expect }) => {
    await customer("printed").connect();
    const result = await stack.cli(["connections", "test", "bank", "--org", "printed"]);
    expect(result).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/protocol +passed: MCP 2025-11-25 over Streamable HTTP/),
    });
  });
});

test("G8: one organisation's hanging server holds up none of another's calls", async () => {
  const [stuck, healthy] = [customer("stuck"), customer("healthy")];
  await Promise.all([stuck, healthy].map((bank) => bank.connect().then(() => bank.map({ timeout: "100s" }))));
  stuck.mcp.on["tools/call"] = () => {};
  const hanging = times(100, stuck.call);
  await expect.poll(() => stuck.mcp.seen("tools/call")).toHaveLength(6);
  for (let round = 0; round < 5; round++) expect(await times(6, healthy.call)).toEqual(Array(6).fill("ok"));
  expect(stuck.mcp.seen("tools/call")).toHaveLength(6);

  stuck.mcp.on["tools/call"] = ({ reply }) => reply(textResult({ ok: true }));
  for (const { reply } of stuck.mcp.seen("tools/call")) reply(textResult({ ok: true }));
  await hanging;
});

test("the master key is replaced while calls go on, and the old one can then be destroyed", async () => {
  const bank = oauthCustomer("resealed");
  await bank.connect({
    auth: {
      kind: "oauth_authorization_code",
      issuer: bank.server.issuer,
      clientId: "client",
      clientSecret: bank.server.clientSecret,
    },
    subjectToken: {},
  });
  await bank.consent();
  await bank.map();
  handlers.set("pager", (_seen, response) => response.end());
  await stack.api.setAlertDestination({ org: "resealed", url: `${provider.origin}/pager` });

  const path = stack.env("invoker").ONCEWARD_MASTER_KEY_FILE as string;
  const next = randomBytes(32).toString("base64");
  await writeFile(path, `${next}\n${await readFile(path, "utf8")}`);
  let resealing = true;
  const resealed = stack.cli(["master-key", "reseal", "--json"]).finally(() => {
    resealing = false;
  });
  while (resealing) expect(await bank.call()).toBe("ok");
  expect(JSON.parse((await resealed).stdout)).toMatchObject({
    failed: [],
    resealed: expect.toSatisfy((count) => count >= 5),
  });

  await writeFile(path, next);
  await Promise.all([0, 1].map((replica) => stack.process("invoker", replica).restart()));
  bank.server.accessTokens.clear();
  expect(await bank.call()).toBe("ok");
  expect(await stack.api.testAlertDestination({ org: "resealed" })).toMatchObject({ outcome: "sent" });
});

test("G4: no secret and no provider text is in any table or log", async () => {
  const tables = await stack.servers.sql(
    "select format('%I.%I', schemaname, tablename) as name from pg_tables where schemaname not in ('pg_catalog', 'information_schema')",
  );
  expect(tables).toContainEqual({ name: "invoker.kept_secrets" });
  const marks = `SECRET-|PRIVATE KEY|${Buffer.from("SECRET-").toString("hex")}`;
  for (const { name } of tables) {
    expect(
      await stack.servers.sql(`select $2::text as found_in from ${name} each_row where each_row::text ~ $1`, [
        marks,
        name,
      ]),
    ).toEqual([]);
  }
  expect(stack.logs()).not.toMatch(new RegExp(marks));
});
