import { randomUUID } from "node:crypto";
import { appendFile, truncate } from "node:fs/promises";
import { createApi } from "@onceward/client";
import { publicEndpoints, type Role, role, splitRoute } from "@onceward/contracts";
import { startBank } from "@onceward/demo-bank";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePort, type Stack, startStack } from "./harness/index.ts";
import { customerCall, refund } from "./testing/calls.ts";
import { foreignInputs } from "./testing/foreign-inputs.ts";
import { startIdentityProvider } from "./testing/identity-provider.ts";
import { createVisitor } from "./testing/visitor.ts";

let stack: Stack;
let server: Awaited<ReturnType<typeof startBank>>;
let identityProvider: Awaited<ReturnType<typeof startIdentityProvider>>;

beforeAll(async () => {
  const port = String(await freePort());
  server = await startBank();
  identityProvider = await startIdentityProvider(`http://127.0.0.1:${port}`);
  const env = { ONCEWARD_PORT: port, ONCEWARD_OPERATOR_EMAILS: "Operator@example.com", ...identityProvider.env };
  stack = await startStack({ allowEgress: [server.url], env });
});
afterAll(async () => {
  await stack?.stop();
  identityProvider?.close();
  await server?.close();
});

const using = (key?: string) => createApi({ url: stack.url, key });
const outcomeOf = (request: Promise<unknown>) =>
  request.then(
    (body) => ({ status: 200, body }),
    (problem) => ({ status: problem.status, body: problem.message }),
  );
const statusOf = async (request: Promise<unknown>) => (await outcomeOf(request)).status;

async function newOrg(org = `org-${randomUUID().slice(0, 8)}`): Promise<string> {
  await stack.api.putOrganisation({ org });
  return org;
}

async function newKey(org: string, roles: Role[], expiresIn?: string) {
  const made = await stack.api.createKey({ org, name: roles.join(" "), roles, expiresIn });
  return { ...made, api: using(made.key) };
}

const listTools = async (org: string, token: string) =>
  (
    await fetch(`${stack.url}/mcp/${org}`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
    })
  ).status;

describe.concurrent("every endpoint in the table", () => {
  const guarded = publicEndpoints.filter(({ roles }) => roles !== "anyone");

  test("only these need no credential", () => {
    const open = publicEndpoints.filter(({ roles }) => roles === "anyone").map(({ route }) => route);
    expect(open.sort()).toEqual([
      "GET /v1/orgs/:org/connections/:name/jwks.json",
      "GET /v1/orgs/:org/connections/:name/oauth/callback",
      "POST /hooks/:org/:connection",
    ]);
  });

  test("an administrator can do all that the roles can which they may grant", () => {
    const delegated = guarded.filter(({ roles }) => roles.includes("on_call") || roles.includes("auditor"));
    expect(delegated.filter(({ roles }) => !roles.includes("administrator")).map(({ name }) => name)).toEqual([]);
  });

  test("G2: refuses no credential, each wrong role, a session and another organisation's key", async ({ expect }) => {
    const [org, elsewhere] = [await newOrg(), await newOrg()];
    const holders = await Promise.all(role.options.map(async (held) => ({ held, ...(await newKey(org, [held])) })));
    const stranger = await newKey(elsewhere, role.options);
    const revoked = await newKey(org, role.options);
    await stack.api.revokeKey({ org, id: revoked.id });
    const session = await stack.api.createSession({ org, context: {} });
    const link = new URL((await stack.api.createSignInLink({})).path, stack.url).searchParams.get("token");

    for (const { route, roles } of guarded) {
      const { method, path, hasBody } = splitRoute(route);
      // No endpoint takes this input, so whoever is let in is told so, and nothing changes.
      const url = `${stack.url}${path.replace(":org", org).replace(/:\w+/g, "x")}?unheardOf=1`;
      const attempts: [who: string, key: string | undefined, status: number][] = [
        ["nobody", undefined, 401],
        ["an invented key", "owk_invented", 401],
        ["a revoked key", revoked.key, 401],
        ["a sign-in link", link, 401],
        ["a session", session.token, 403],
        ["another organisation", stranger.key, path.includes(":org") || roles.length === 0 ? 403 : 400],
        ["the operator", stack.operatorKey, 400],
        ...holders.map(({ held, key }) => [held, key, roles.includes(held) ? 400 : 403]),
      ];
      const answers = attempts.map(async ([who, key]) => {
        const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
        const response = await fetch(url, { method, headers, body: hasBody ? '{"unheardOf":1}' : undefined });
        await response.arrayBuffer();
        return `${route} by ${who}: ${response.status}`;
      });
      expect
        .soft(await Promise.all(answers))
        .toEqual(attempts.map(([who, , status]) => `${route} by ${who}: ${status}`));
    }
  });

  test("G2: shows and changes nothing of another organisation, given its ids", async ({ expect }) => {
    const [victim, org] = ["victim-org", await newOrg()];
    const bank = server.another();
    const config = bank.config(victim);
    delete config.tools.refund_order.write.readBack;
    await stack.apply(config);
    bank.misbehave("orders.refund", { after: "drop" });
    const { operationId } = await refund(stack.api, victim);
    const dispute = customerCall("open_dispute", { transaction_id: "t_1", reason: "not_received" });
    const { confirmation } = await stack.api.call({ org: victim, ...dispute });
    const context = { ...dispute.context, confirmation: confirmation.token };
    const held = await stack.api.call({ org: victim, ...dispute, context });
    await expect.poll(() => statusOf(stack.api.getCase({ org: victim, id: operationId }))).toBe(200);
    const receipt = await stack.api.getOperation({ org: victim, id: operationId });
    const key = await newKey(victim, ["platform"]);
    const { token } = await stack.api.createSession({ org: victim, context: dispute.context });
    await stack.api.setPerson({ org: victim, email: "staff@example.com", roles: ["approver"] });
    const [row] = (await stack.api.searchTrail({ org: victim, type: "call.answered" })).items;

    const ids = [operationId, held.operationId, receipt.decision.mappingVersionId, key.id, row.id];
    const theirs = {
      id: ids,
      operationId: [operationId],
      ids: [ids],
      name: ["bank"],
      connection: ["bank"],
      tool: ["refund_order"],
      subject: ["c_1"],
      conversationId: ["chat"],
      email: ["staff@example.com"],
      token: [token],
      csv: [`operation_id,evidence_version,took_effect,evidence\n${operationId},${receipt.evidenceVersion},yes,seen\n`],
    };
    const changes = async () =>
      (await stack.api.searchTrail({ org: victim, limit: 500 })).items.filter(({ actor }) => actor.kind !== "service");
    const before = await changes();
    const { api } = await newKey(org, role.options);
    const tried = foreignInputs(org, theirs, {
      evidenceVersion: receipt.evidenceVersion,
      mapping: config.tools.refund_order,
    });

    for (const [name, input] of tried) {
      const { status, body } = await outcomeOf(api[name](input));
      const label = `${name} ${JSON.stringify(input).slice(0, 200)} answered ${status} ${JSON.stringify(body).slice(0, 200)}`;
      const expected = input.id ? [404] : [200, 404, 422];
      if (name !== "putMapping" && name !== "setAlertDestination") expect.soft(expected, label).toContain(status);
      expect.soft(JSON.stringify(body), label).not.toMatch(/victim-org|1999|t_1|127\.0\.0\.1/);
    }
    expect(tried.length).toBeGreaterThan(100);
    expect(await changes()).toEqual(before);
    expect(await stack.api.getOperation({ org: victim, id: operationId })).toMatchObject({
      state: "unknown",
      subject: "c_1",
    });
    expect(await listTools(victim, token)).toBe(200);
    expect(bank.effects()).toHaveLength(1);
  });
});

describe.concurrent("keys and sessions", () => {
  test("G7: a key is shown once and stored as a hash; revoking it stops the very next call and its sessions", async () => {
    const org = await newOrg("constructor");
    await stack.apply(server.another().config(org));
    const made = await stack.cli(["keys", "create", "agent", "--org", org, "--role", "platform"]);
    const key = made.stdout.trim();
    const call = () => using(key).call({ org, ...customerCall("list_orders") });
    const { token } = await using(key).createSession({ org, context: { subject: { id: "c_1" } } });
    expect(await call()).toMatchObject({ state: "ok" });
    expect([await listTools(org, token), await listTools(await newOrg(), token)]).toEqual([200, 403]);

    const [listed] = (await stack.api.listKeys({ org })).items;
    expect(listed).toMatchObject({
      name: "agent",
      hint: key.slice(-4),
      state: "active",
      lastUsedAt: expect.any(String),
    });
    await call();
    await stack.api.revokeKey({ org, id: listed.id });
    expect([await statusOf(call()), await listTools(org, token)]).toEqual([401, 401]);

    const { items } = await stack.api.searchTrail({ org });
    expect(items.map(({ type }) => type)).toEqual(
      expect.arrayContaining(["key.created", "session.created", "key.revoked"]),
    );
    const stored = await stack.servers.sql(
      "select k::text from policy.keys k union all select t::text from policy.tokens t",
    );
    for (const secret of [key, token]) expect(JSON.stringify([stored, items, stack.logs()])).not.toContain(secret);
  });

  test("a key expires, a session does not outlive it, and a session can be ended", async ({ expect }) => {
    const org = await newOrg();
    const brief = await newKey(org, ["platform"], "10m");
    const session = await brief.api.createSession({ org, context: {}, expiresIn: "1h" });
    expect(session.expiresAt).toBe(brief.expiresAt);
    expect(await brief.api.endSession({ org, token: session.token })).toEqual({ ended: true });
    expect(await listTools(org, session.token)).toBe(401);

    const { api } = await newKey(org, ["auditor"], "1s");
    await expect.poll(() => statusOf(api.whoAmI({}))).toBe(401);
    expect((await stack.api.listKeys({ org, limit: 1 })).items).toMatchObject([{ state: "expired" }]);
  });

  test("nobody grants a role or a lifetime that they do not hold", async () => {
    const org = await newOrg();
    const { api, expiresAt } = await newKey(org, ["administrator"], "1h");
    const email = "grantee@example.com";
    expect((await api.whoAmI({})).organisations).toEqual([
      { org, roles: ["administrator"], mayGrant: ["administrator", "on_call", "auditor"] },
    ]);
    expect(await api.createKey({ org, name: "pager", roles: ["on_call"] })).toMatchObject({ expiresAt });
    const refused = [
      api.createKey({ org, name: "longer", roles: ["on_call"], expiresIn: "2h" }),
      api.createKey({ org, name: "approves", roles: ["approver"] }),
      api.createKey({ org, name: "calls", roles: ["auditor", "platform"] }),
      api.setPerson({ org, email, roles: ["approver"] }),
    ];
    expect(await Promise.all(refused.map(statusOf))).toEqual([403, 403, 403, 403]);
    expect(await statusOf(api.createKey({ org, name: " Operator", roles: ["auditor"] }))).toBe(400);

    await stack.api.setPerson({ org, email, roles: ["approver"] });
    expect((await api.setPerson({ org, email, roles: ["approver", "on_call"] })).roles).toEqual([
      "on_call",
      "approver",
    ]);
  });

  test("an operator's key works while it is in the file", async ({ expect }) => {
    const org = await newOrg();
    const file = stack.env("policy").ONCEWARD_OPERATOR_KEY_FILE;
    const second = `owk_${randomUUID()}`;
    await appendFile(file, `\r\n${second}\r\n`);
    const call = () => statusOf(using(second).call({ org, ...customerCall("list_orders") }));
    await expect.poll(call).toBe(200);
    await truncate(file, stack.operatorKey.length);
    await expect.poll(() => statusOf(using(second).whoAmI({}))).toBe(401);
    expect(await call()).toBe(401);
  });
});

describe.concurrent("sign-in", () => {
  const json = { "content-type": "application/json" };

  test("G7: a person signs in through the identity provider, acts under their name, and loses access when removed", async () => {
    const org = await newOrg();
    await stack.cli(["people", "set", "Lead@Example.com", "--org", org, "--role", "administrator"]);
    const visitor = createVisitor(stack.url);
    expect(await visitor.land(await visitor.logIn("lead@example.com", "/console/cases?a=1"))).toBe(
      "/console/cases?a=1",
    );
    expect(await visitor.whoAmI()).toMatchObject({
      actor: { kind: "person", id: "lead@example.com" },
      operator: false,
    });

    const headers = { ...json, "sec-fetch-site": "same-origin" };
    await visitor.send(`/v1/orgs/${org}/keys`, { method: "POST", headers, body: '{"name":"k","roles":["auditor"]}' });
    const { items } = await stack.api.searchTrail({ org, person: "lead@example.com" });
    expect(items.map(({ type }) => type)).toEqual(["key.created", "person.signed_in"]);
    expect((await stack.api.listPeople({ org })).items).toMatchObject([{ name: "Test Account" }]);

    await stack.api.removePerson({ org, email: "lead@example.com" });
    await stack.api.setPerson({ org, email: "lead@example.com", roles: ["auditor"] });
    expect(await visitor.whoAmI()).toMatchObject({ status: 401 });
  });

  test("the operator signs in by address; strangers, unverified addresses and borrowed callbacks do not", async () => {
    await stack.api.setPerson({ org: await newOrg(), email: "unverified@example.com", roles: ["auditor"] });
    const signIn = async (email: string, returnTo?: string) => {
      const visitor = createVisitor(stack.url);
      return [await visitor.land(await visitor.logIn(email, returnTo)), (await visitor.whoAmI()).operator];
    };
    expect(await signIn("operator@example.com", "//elsewhere.example")).toEqual(["/", true]);
    expect(await signIn("operator@example.com", "/\\elsewhere.example")).toEqual(["/", true]);
    expect(await signIn("stranger@example.com")).toEqual(["/sign-in?error=no_role", undefined]);
    expect(await signIn("unverified@example.com")).toEqual(["/sign-in?error=email_not_verified", undefined]);

    const callback = await createVisitor(stack.url).logIn("operator@example.com");
    const other = createVisitor(stack.url);
    expect(await other.land(callback)).toBe("/sign-in?error=attempt_expired");
    await other.send("/auth/sign-in");
    expect(await other.land(callback)).toBe("/sign-in?error=failed");
    expect(await other.whoAmI()).toMatchObject({ status: 401 });
  });

  test("a link works once, and its cookie is useless to other sites, after sign-out, and without its key", async () => {
    const org = await newOrg();
    const { key, id, api } = await newKey(org, ["administrator"]);
    const link = (await stack.cli(["sign-in"], { env: { ONCEWARD_KEY: key } })).stdout.trim();
    const visitor = createVisitor(stack.url);
    await visitor.send(link, { method: "HEAD" });
    expect((await visitor.send(link)).headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Strict/);
    expect(await createVisitor(stack.url).land(link)).toBe("/sign-in?error=link_expired");

    const change = async (headers: object) => {
      const request = { method: "PUT", headers: { ...json, ...headers }, body: '{"roles":["auditor"]}' };
      return (await visitor.send(`/v1/orgs/${org}/people/someone@example.com`, request)).status;
    };
    const forged = [{}, { origin: "null" }, { origin: "http://127.0.0.1:1" }, { "sec-fetch-site": "same-site" }];
    expect(await Promise.all(forged.map(change))).toEqual([403, 403, 403, 403]);
    expect(await change({ origin: stack.url })).toBe(200);

    const [copied] = visitor.cookies;
    expect((await visitor.send("/auth/sign-out", { method: "POST" })).status).toBe(403);
    await visitor.send("/auth/sign-out", { method: "POST", headers: { origin: stack.url } });
    expect(visitor.cookies.size).toBe(0);
    visitor.cookies.set(...copied);
    expect(await visitor.whoAmI()).toMatchObject({ status: 401 });

    await visitor.send((await api.createSignInLink({})).path);
    expect(await visitor.whoAmI()).toMatchObject({ actor: { id } });
    await stack.api.revokeKey({ org, id });
    expect(await visitor.whoAmI()).toMatchObject({ status: 401 });
  });
});
