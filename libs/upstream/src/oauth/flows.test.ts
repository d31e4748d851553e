import { generateKeyPairSync } from "node:crypto";
import { secretOrigin } from "@onceward/contracts";
import { openChannel, parseAllowed } from "@onceward/egress";
import { jwtVerify } from "jose";
import { describe, expect, test } from "vitest";
import { authorisationServer, type Handler, json, listen } from "../testing/index.ts";
import { beginAuthorisation, finishAuthorisation, grantClientCredentials } from "./flows.ts";
import { lifetimeMsOf } from "./token.ts";

test.for([
  [3600, 3_600_000],
  ["3600", 3_600_000],
  [0, 0],
  ["0", 0],
  [undefined, 600_000],
  [null, 600_000],
  [-1, 0],
  ["never", 0],
  [true, 0],
  ["Infinity", 86_400_000],
])("expires_in %j means %i ms", ([expiresIn, expected]) => expect(lifetimeMsOf(expiresIn)).toBe(expected));

/** `inside` stands for a server on the operator's network: the guard would allow it to no connection. */
async function setUp(
  onTestFinished,
  settings: (origins: { authority: string; inside: string }) => object = ({ authority }) => ({ issuer: authority }),
) {
  const inside = await listen((_seen, response) => response.end());
  const scripted: { authority?: Handler } = {};
  const authority = await listen((...turn) => (scripted.authority ?? server.handle)(...turn));
  const server = authorisationServer(authority.origin);
  const described = { challenge: "", metadata: {} };
  const resource = await listen(({ url }, response) => {
    const metadata = {
      resource: `${resource.origin}/mcp`,
      authorization_servers: [authority.origin],
      scopes_supported: ["orders"],
    };
    if (url.includes("well-known")) json(response, { ...metadata, ...described.metadata });
    else response.writeHead(401, { "www-authenticate": `Bearer ${described.challenge}` }).end();
  });
  const auth = {
    kind: "oauth_client_credentials",
    ...settings({ authority: authority.origin, inside: inside.origin }),
  };
  const connection = { kind: "mcp", url: `${resource.origin}/mcp`, auth };
  const rules = { allowed: parseAllowed(`${resource.host},${authority.host}`), denied: [] };
  const channel = openChannel(secretOrigin(connection).split(" "), { rules });
  onTestFinished(async () => {
    await channel.close();
    for (const each of [inside, authority, resource]) each.close();
  });
  const oauth = {
    channel,
    connection,
    client: { id: "client", secret: server.clientSecret },
    deadline: performance.now() + 30_000,
  };
  return { oauth, server, authority, inside, described, scripted };
}

describe.concurrent("OAuth", () => {
  test("finds the token endpoint, and asks for the resource and its scopes", async ({ expect, onTestFinished }) => {
    const { oauth, server } = await setUp(onTestFinished);
    expect(server.accessTokens.has((await grantClientCredentials(oauth)).accessToken)).toBe(true);
    expect(Object.fromEntries(server.tokenRequests[0])).toEqual({
      grant_type: "client_credentials",
      scope: "orders",
      resource: oauth.connection.url,
    });
  });

  test("signs a client assertion in place of a secret", async ({ expect, onTestFinished }) => {
    const { oauth, server } = await setUp(onTestFinished);
    const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const client = { id: "client", privateKey: privateKey.export({ type: "sec1", format: "pem" }) };
    await expect(grantClientCredentials({ ...oauth, client })).rejects.toThrow("(invalid_client)");
    const { payload } = await jwtVerify(server.tokenRequests[0].get("client_assertion"), publicKey);
    expect(payload).toMatchObject({ iss: "client", sub: "client", aud: server.issuer });
  });

  test("G3: an authorisation server that only the metadata names gets nothing", async ({ expect, onTestFinished }) => {
    const { oauth, authority } = await setUp(onTestFinished, () => ({}));
    await expect(grantClientCredentials(oauth)).rejects.toThrow("set auth.issuer");
    expect(authority.requests).toEqual([]);
  });

  test.for([
    ["the challenge", ({ described, inside }) => (described.challenge = `resource_metadata="${inside.origin}/m"`)],
    ["the token endpoint", ({ server, inside }) => (server.metadata = { token_endpoint: `${inside.origin}/token` })],
    [
      "a redirect of the metadata",
      ({ scripted, inside }) => (scripted.authority = (_, r) => r.writeHead(302, { location: inside.origin }).end()),
    ],
  ])("G3: refuses a private address in %s", async ([, mislead], { expect, onTestFinished }) => {
    const world = await setUp(onTestFinished);
    mislead(world);
    await expect(grantClientCredentials(world.oauth)).rejects.toMatchObject({ name: "NotSentError" });
    expect(world.inside.requests).toEqual([]);
  });

  test.for(["issuer", "tokenUrl"])(
    "G3: refuses a private %s in the configuration",
    async (setting, { expect, onTestFinished }) => {
      const { oauth, inside } = await setUp(onTestFinished, ({ inside }) => ({ [setting]: inside }));
      await expect(grantClientCredentials(oauth)).rejects.toMatchObject({ outcome: { reason: "address_refused" } });
      expect(inside.requests).toEqual([]);
    },
  );

  test("G3: a token request follows no redirect", async ({ expect, onTestFinished }) => {
    const { oauth, scripted, authority } = await setUp(onTestFinished, ({ authority }) => ({
      tokenUrl: `${authority}/old`,
    }));
    scripted.authority = (_seen, response) => response.writeHead(307, { location: "/token" }).end();
    await expect(grantClientCredentials(oauth)).rejects.toThrow("redirected");
    expect(authority.requests).toHaveLength(1);
  });

  test("redeems no code from another issuer, and opens no consent page elsewhere", async ({
    expect,
    onTestFinished,
  }) => {
    const { oauth, server } = await setUp(onTestFinished);
    const request = { redirectUri: "https://onceward.example/back", state: "s", clientName: "Onceward" };
    const { pending } = await beginAuthorisation(oauth, request);
    for (const iss of [undefined, "https://other.example"]) {
      await expect(finishAuthorisation(oauth, pending, { code: "c", iss })).rejects.toThrow(
        "expected authorisation server",
      );
    }
    expect(server.tokenRequests).toEqual([]);
    server.metadata = { authorization_endpoint: "https://other.example/consent" };
    await expect(beginAuthorisation(oauth, request)).rejects.toThrow("auth.authorizationUrl");
  });
});
