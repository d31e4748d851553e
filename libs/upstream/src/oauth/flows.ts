import { createHash, randomBytes } from "node:crypto";
import type { Channel } from "@onceward/egress";
import { type Authority, discoverAuthority, isConfigured, type OAuthConnection } from "./discover.ts";
import { guardedFetch, loadSdk, oauthFailure, orExplain } from "./guarded-fetch.ts";
import { type Client, requestTokens, type TokenEndpoint, type Tokens } from "./token.ts";

/** Tokens, with what it takes to renew them. `registered` is a client that the server issued to Onceward. */
export type Grant = Tokens & { endpoint: TokenEndpoint; registered?: Client };

/** What must be remembered while an administrator is away at the authorisation server. */
export type PendingGrant = Pick<Grant, "endpoint" | "registered"> & {
  verifier: string;
  redirectUri: string;
  expectsIssuer: boolean;
};

export type OAuthClient = {
  channel: Channel;
  connection: OAuthConnection;
  /** The client in the configuration, if there is one. */
  client?: Client;
  deadline: number;
};

function endpointOf({ tokenUrl, resource, metadata }: Authority): TokenEndpoint {
  return {
    url: tokenUrl,
    resource,
    issuer: metadata?.issuer,
    methods: metadata?.token_endpoint_auth_methods_supported,
  };
}

async function redeem(
  oauth: OAuthClient,
  { endpoint, registered }: Pick<Grant, "endpoint" | "registered">,
  parameters: Record<string, string | undefined>,
): Promise<Grant> {
  const client = oauth.client ?? registered;
  if (!client) throw oauthFailure("The connection has no OAuth client. Set auth.clientId.");
  const tokens = await requestTokens(oauth.channel, { endpoint, client, deadline: oauth.deadline }, parameters);
  return { ...tokens, endpoint, registered };
}

export async function grantClientCredentials(oauth: OAuthClient): Promise<Grant> {
  const authority = await discoverAuthority(oauth.channel, oauth.connection, oauth.deadline);
  const parameters = {
    grant_type: "client_credentials",
    scope: authority.scope,
    audience: oauth.connection.auth.audience,
  };
  return redeem(oauth, { endpoint: endpointOf(authority) }, parameters);
}

/** Goes to the endpoint that issued the grant, whatever the metadata says by now. */
export async function refreshGrant(oauth: OAuthClient, grant: Grant): Promise<Grant> {
  const renewed = await redeem(oauth, grant, { grant_type: "refresh_token", refresh_token: grant.refreshToken });
  return { ...renewed, refreshToken: renewed.refreshToken ?? grant.refreshToken };
}

export type AuthorisationRequest = { redirectUri: string; state: string; clientName: string };

/** Returns the address at which an administrator gives consent. */
export async function beginAuthorisation(oauth: OAuthClient, request: AuthorisationRequest) {
  const { redirectUri, state } = request;
  const authority = await discoverAuthority(oauth.channel, oauth.connection, oauth.deadline);
  const url = consentUrlOf(oauth.connection, authority);
  const scope = withOfflineAccess(authority, oauth.connection);
  const registered = oauth.client ? undefined : await register(oauth, authority, request, scope);
  const verifier = randomBytes(32).toString("base64url");
  const parameters = {
    response_type: "code",
    client_id: (oauth.client ?? registered)?.id,
    redirect_uri: redirectUri,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
    state,
    scope,
    // OpenID Connect ignores a request for a refresh token that does not ask for consent.
    prompt: scope?.split(" ").includes("offline_access") ? "consent" : undefined,
    resource: authority.resource,
    audience: oauth.connection.auth.audience,
  };
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  const expectsIssuer = authority.metadata?.authorization_response_iss_parameter_supported === true;
  const pending: PendingGrant = { endpoint: endpointOf(authority), registered, verifier, redirectUri, expectsIssuer };
  return { url: url.href, pending };
}

export async function finishAuthorisation(
  oauth: OAuthClient,
  pending: PendingGrant,
  { code, iss }: { code: string; iss?: string },
) {
  const { endpoint, expectsIssuer, verifier, redirectUri } = pending;
  // RFC 9207: a code from another issuer must not be shown to this one.
  if (iss === undefined ? expectsIssuer : endpoint.issuer !== undefined && iss !== endpoint.issuer) {
    throw oauthFailure("The answer did not come from the expected authorisation server.");
  }
  return redeem(oauth, pending, {
    grant_type: "authorization_code",
    code,
    code_verifier: verifier,
    redirect_uri: redirectUri,
  });
}

function consentUrlOf(connection: OAuthConnection, { metadata }: Authority): URL {
  const { auth } = connection;
  const configured = auth.kind === "oauth_authorization_code" ? auth.authorizationUrl : undefined;
  if (configured) return new URL(configured);
  if (!metadata) throw oauthFailure("Set auth.authorizationUrl beside auth.tokenUrl.");
  if (!metadata.code_challenge_methods_supported?.includes("S256")) {
    throw oauthFailure(
      "The authorisation server does not declare PKCE with S256. If it has it, set auth.authorizationUrl.",
    );
  }
  // An administrator's browser is sent there.
  if (isConfigured(connection, metadata.authorization_endpoint)) return new URL(metadata.authorization_endpoint);
  throw oauthFailure(
    "The metadata names a consent page on an origin that is not configured. Set auth.authorizationUrl.",
  );
}

/** Onceward acts while nobody is there, so it needs a refresh token. */
function withOfflineAccess({ scope, metadata }: Authority, { auth }: OAuthConnection): string | undefined {
  const scopes = scope?.split(" ") ?? [];
  const wanted = auth.scope === undefined && metadata?.scopes_supported?.includes("offline_access");
  return wanted && !scopes.includes("offline_access") ? [...scopes, "offline_access"].join(" ") : scope;
}

async function register(
  oauth: OAuthClient,
  { metadata }: Authority,
  request: AuthorisationRequest,
  scope?: string,
): Promise<Client> {
  if (!metadata?.registration_endpoint)
    throw oauthFailure("The authorisation server registers no clients. Set auth.clientId.");
  const { token_endpoint_auth_methods_supported: methods = ["client_secret_basic"] } = metadata;
  const clientMetadata = {
    client_name: request.clientName,
    application_type: request.redirectUri.startsWith("https:") ? "web" : "native",
    redirect_uris: [request.redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method:
      ["client_secret_basic", "client_secret_post"].find((each) => methods.includes(each)) ?? "none",
  };
  const { registerClient } = await loadSdk();
  const fetchFn = guardedFetch(oauth.channel, oauth.deadline);
  const issued = await registerClient(metadata.issuer, { metadata, clientMetadata, scope, fetchFn }).catch(
    orExplain("The authorisation server would not register Onceward. Register it there, and set auth.clientId."),
  );
  const method = issued.token_endpoint_auth_method ?? clientMetadata.token_endpoint_auth_method;
  const secret = method === "none" ? undefined : issued.client_secret;
  return { id: issued.client_id, secret, authentication: method === "client_secret_post" ? "post" : "basic" };
}
