import { createPrivateKey, randomUUID } from "node:crypto";
import { isJsonObject, type Json, type JsonObject } from "@onceward/contracts";
import { type Channel, NotSentError } from "@onceward/egress";
import { SignJWT } from "jose";
import { commonHeaders, type HeaderMap } from "../attempt.ts";
import { failedAside } from "../failure.ts";
import { jsonOf, textOf } from "../response.ts";
import { maxOAuthBytes, oauthFailure } from "./guarded-fetch.ts";

export type TokenEndpoint = { url: string; issuer?: string; resource?: string; methods?: string[] };
export type Client = { id: string; secret?: string; privateKey?: string; authentication?: "basic" | "post" };

/** Times are in epoch milliseconds. */
export type Tokens = { accessToken: string; refreshToken?: string; obtainedAt: number; expiresAt: number };

const lastingErrors = [
  "invalid_grant",
  "invalid_client",
  "unauthorized_client",
  "invalid_scope",
  "invalid_target",
  "unsupported_grant_type",
  "access_denied",
] as const;

/** The authorisation server said no, and asking again will not help. */
export class GrantRefused extends NotSentError {
  readonly oauthError: (typeof lastingErrors)[number];

  constructor(oauthError: GrantRefused["oauthError"]) {
    const advice =
      oauthError === "invalid_grant" ? "Authorise the connection again." : "Check the client's id, secret and scope.";
    super("credential_unavailable", `The authorisation server refused a token (${oauthError}). ${advice}`);
    this.oauthError = oauthError;
  }
}

const unstatedLifetimeMs = 10 * 60_000;
const maxLifetimeMs = 24 * 3_600_000;

/** No token counts as lasting for ever: a lifetime that is missing is taken as ten minutes, and a senseless one as 0. */
export function lifetimeMsOf(expiresIn: Json | undefined): number {
  if (expiresIn === undefined || expiresIn === null || expiresIn === "") return unstatedLifetimeMs;
  const seconds = typeof expiresIn === "string" || typeof expiresIn === "number" ? Number(expiresIn) : 0;
  return seconds > 0 ? Math.min(seconds * 1000, maxLifetimeMs) : 0;
}

/** One request, with no redirect and no retry: a code or a refresh token may work only once. */
export async function requestTokens(
  channel: Channel,
  { endpoint, client, deadline }: { endpoint: TokenEndpoint; client: Client; deadline: number },
  parameters: Record<string, string | undefined>,
): Promise<Tokens> {
  const { origin, pathname, search } = new URL(endpoint.url);
  const { headers, fields } = await authenticate(client, endpoint);
  const given = Object.entries({ ...parameters, resource: endpoint.resource, ...fields });
  const obtainedAt = Date.now();
  const outcome = await channel.send({
    origin,
    path: pathname + search,
    method: "POST",
    headers: {
      ...commonHeaders,
      ...headers,
      accept: "application/json",
      "content-type": "application/x-www-form-urlencoded",
    },
    body: new URLSearchParams(given.filter((entry): entry is [string, string] => entry[1] !== undefined)).toString(),
    deadline,
    maxBytes: maxOAuthBytes,
  });
  const parsed = outcome.kind === "response" ? jsonOf(textOf(outcome)) : undefined;
  const body = isJsonObject(parsed) ? parsed : {};
  const status = outcome.kind === "response" ? outcome.status : 0;
  const refusal =
    lastingErrors.find((error) => error === body.error) ?? (status === 401 ? "invalid_client" : undefined);
  if (refusal && status < 500) throw new GrantRefused(refusal);
  if (outcome.kind === "not_sent" && outcome.reason === "address_refused") throw NotSentError.from(outcome);
  if (status !== 200 && status !== 201) throw oauthFailure(failedAside("the request for a token", outcome).message);
  return tokensIn(body, obtainedAt);
}

function tokensIn({ access_token, token_type, refresh_token, expires_in }: JsonObject, obtainedAt: number): Tokens {
  if (
    typeof access_token !== "string" ||
    !/^[!-~]+$/.test(access_token) ||
    !/^bearer$/i.test(`${token_type ?? "bearer"}`)
  ) {
    throw oauthFailure("The authorisation server's answer holds no bearer token.");
  }
  const refreshToken = typeof refresh_token === "string" && refresh_token !== "" ? refresh_token : undefined;
  return { accessToken: access_token, refreshToken, obtainedAt, expiresAt: obtainedAt + lifetimeMsOf(expires_in) };
}

async function authenticate(
  client: Client,
  endpoint: TokenEndpoint,
): Promise<{ headers?: HeaderMap; fields?: HeaderMap }> {
  const { id, secret, privateKey, authentication } = client;
  if (privateKey) {
    const client_assertion = await signAssertion(id, privateKey, endpoint.issuer ?? endpoint.url).catch(() => {
      throw oauthFailure("auth.privateKey must be an RSA, EC or Ed25519 key as PEM, without a passphrase.");
    });
    const client_assertion_type = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
    return { fields: { client_id: id, client_assertion_type, client_assertion } };
  }
  const { methods = ["client_secret_basic"] } = endpoint;
  const usesBasic = authentication ? authentication === "basic" : methods.includes("client_secret_basic");
  if (!secret || !usesBasic) return { fields: { client_id: id, ...(secret && { client_secret: secret }) } };
  const pair = `${encodeURIComponent(id)}:${encodeURIComponent(secret)}`;
  return { headers: { authorization: `Basic ${Buffer.from(pair).toString("base64")}` } };
}

const algorithms: Record<string, string> = {
  rsa: "RS256",
  ed25519: "EdDSA",
  prime256v1: "ES256",
  secp384r1: "ES384",
  secp521r1: "ES512",
};

async function signAssertion(clientId: string, pem: string, audience: string): Promise<string> {
  const key = createPrivateKey(pem);
  const alg = algorithms[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ""] ?? "";
  const claims = { iss: clientId, sub: clientId, aud: audience, jti: randomUUID() };
  return new SignJWT(claims).setProtectedHeader({ alg }).setIssuedAt().setExpirationTime("2m").sign(key);
}
