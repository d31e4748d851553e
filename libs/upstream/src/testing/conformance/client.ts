// What the conformance suite starts for each scenario: Onceward's own transport, with a script for its administrator.
import { type JsonObject, secretOrigin } from "@onceward/contracts";
import { openChannel, parseAllowed } from "@onceward/egress";
import { beginAuthorisation, finishAuthorisation, grantClientCredentials, openUpstream } from "../../index.ts";

const url = process.argv.at(-1) as string;
const scenario = process.env.MCP_CONFORMANCE_SCENARIO as string;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const deadline = performance.now() + 100_000;

/** The suite's servers are all on this machine, and nothing else is visited. */
function local(address: string | URL): URL {
  const parsed = new URL(address, url);
  if (!["localhost", "127.0.0.1"].includes(parsed.hostname)) throw new Error(`Not the suite's own: ${parsed.origin}`);
  return parsed;
}

/** Onceward trusts no issuer that only metadata names, so this stands in for the administrator who sets it. */
async function issuerToConfigure(): Promise<string | undefined> {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 0, method: "tools/list" });
  const { headers } = await fetch(local(url), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body,
  });
  const hinted = /resource_metadata="([^"]+)"/.exec(headers.get("www-authenticate") ?? "")?.[1];
  const wellKnown = "/.well-known/oauth-protected-resource";
  for (const address of hinted ? [hinted] : [wellKnown + local(url).pathname, wellKnown]) {
    const response = await fetch(local(address), { redirect: "manual" });
    if (response.ok) return (await response.json()).authorization_servers?.[0];
  }
  return undefined;
}

async function accessToken(): Promise<string> {
  const id = scenario === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : context.client_id;
  const client = id && { id, secret: context.client_secret, privateKey: context.private_key_pem };
  const oauth = { channel, connection, client, deadline };
  if (auth.kind === "oauth_client_credentials") return (await grantClientCredentials(oauth)).accessToken;
  const request = { redirectUri: "http://localhost:3000/callback", state: "state", clientName: "Onceward" };
  const { url: consentUrl, pending } = await beginAuthorisation(oauth, request);
  const consent = await fetch(local(consentUrl), { redirect: "manual" });
  const answer = Object.fromEntries(new URL(consent.headers.get("location") as string).searchParams);
  return (await finishAuthorisation(oauth, pending, answer)).accessToken;
}

function sampleArguments({ properties = {}, required = [] }): JsonObject {
  const samples = { string: "text", number: 2, integer: 2, boolean: true };
  return Object.fromEntries(required.map((name) => [name, samples[properties[name]?.type] ?? {}]));
}

function callsTo(tools) {
  if (scenario !== "json-schema-2020-12-preservation") {
    return tools.map(({ name, inputSchema }) => ({ name, arguments: sampleArguments(inputSchema) }));
  }
  const listed = tools.find(({ name }) => name !== "json_schema_echo");
  return [{ name: "json_schema_echo", arguments: { schema: listed.inputSchema } }];
}

const kind = scenario.includes("client-credentials") ? "oauth_client_credentials" : "oauth_authorization_code";
const auth = scenario.startsWith("auth/") ? { kind, issuer: await issuerToConfigure() } : undefined;
const connection = { kind: "mcp", url, auth };
const origins = secretOrigin(connection).split(" ");
const allowed = parseAllowed(origins.map((origin) => local(origin).host).join());
const channel = openChannel(origins, { rules: { allowed, denied: [] } });
const upstream = openUpstream(channel, new URL(url));

try {
  const attempt = { deadline, credential: auth ? { authorization: `Bearer ${await accessToken()}` } : {} };
  const { tools } = await upstream.listTools(attempt);
  for (const call of context.toolCalls ?? callsTo(tools)) {
    const definition = tools.find(({ name }) => name === call.name);
    console.log(JSON.stringify(await upstream.send({ kind: "tool", ...call }, attempt, definition)));
  }
} finally {
  await upstream.close();
  await channel.close();
}
