import type { AuthorizationServerMetadata } from "@modelcontextprotocol/client";
import { type Connection, type OAuth, secretOrigin } from "@onceward/contracts";
import { type Channel, NotSentError } from "@onceward/egress";
import { guardedFetch, loadSdk, oauthFailure, orExplain } from "./guarded-fetch.ts";

export type OAuthConnection = Pick<Connection, "kind" | "url"> & { auth: OAuth };

/** Where to get tokens, and what to ask for. `metadata` is missing when the configuration names the endpoints. */
export type Authority = { tokenUrl: string; resource?: string; scope?: string; metadata?: AuthorizationServerMetadata };

type Fetch = ReturnType<typeof guardedFetch>;

const sameIssuer = (one: string, other: string) => one.replace(/\/$/, "") === other.replace(/\/$/, "");

/** Metadata may say where on the configured origins the endpoints are. It cannot add an origin. */
export async function discoverAuthority(
  channel: Channel,
  connection: OAuthConnection,
  deadline: number,
): Promise<Authority> {
  const { kind, url, auth } = connection;
  const ownResource = kind === "mcp" ? url : undefined;
  if (auth.tokenUrl && !auth.issuer) return { tokenUrl: auth.tokenUrl, resource: ownResource, scope: auth.scope };

  const fetch = guardedFetch(channel, deadline);
  const { resource = ownResource, scope, issuers } = await describeResource(connection, fetch);
  const issuer = auth.issuer ?? issuers[0] ?? new URL(url).origin;
  requireConfigured(connection, issuer, "an authorisation server", "auth.issuer");

  const { discoverAuthorizationServerMetadata } = await loadSdk();
  const metadata = await discoverAuthorizationServerMetadata(issuer, {
    fetchFn: fetch,
    skipIssuerValidation: true,
  }).catch(orExplain("The authorisation server's metadata cannot be read. Set auth.tokenUrl in place of auth.issuer."));
  if (!metadata)
    throw oauthFailure("The authorisation server publishes no metadata. Check auth.issuer, or set auth.tokenUrl.");
  if (!sameIssuer(metadata.issuer, issuer)) throw oauthFailure("The metadata names another issuer. Check auth.issuer.");
  const tokenUrl = auth.tokenUrl ?? metadata.token_endpoint;
  requireConfigured(connection, tokenUrl, "a token endpoint", "auth.tokenUrl");
  return { tokenUrl, resource, scope: auth.scope ?? scope, metadata };
}

/** RFC 9728: the challenge to a request without a token, else the well-known address, says who issues tokens. */
async function describeResource({ kind, url }: OAuthConnection, fetch: Fetch) {
  const { extractWWWAuthenticateParams, discoverOAuthProtectedResourceMetadata, checkResourceAllowed } =
    await loadSdk();
  // A server need not challenge this request: it may as well answer it at length.
  const challenged = await fetch(url, kind === "mcp" ? bareRequest : {}).catch(() => new Response());
  const challenge = extractWWWAuthenticateParams(challenged);
  const { resourceMetadataUrl } = challenge;
  const metadata = await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, fetch).catch((error) => {
    if (error instanceof NotSentError) throw error;
  });
  if (metadata && !checkResourceAllowed({ requestedResource: url, configuredResource: metadata.resource })) {
    throw oauthFailure("The server's OAuth metadata describes another resource than the connection's URL.");
  }
  return {
    resource: metadata?.resource,
    scope: challenge.scope ?? (metadata?.scopes_supported?.join(" ") || undefined),
    issuers: metadata?.authorization_servers ?? [],
  };
}

const bareRequest = {
  method: "POST",
  headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
  body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "tools/list" }),
};

export const isConfigured = (connection: OAuthConnection, url: string) =>
  secretOrigin(connection)
    .split(" ")
    .includes(URL.parse(url)?.origin ?? "");

function requireConfigured(connection: OAuthConnection, url: string, what: string, setting: string): void {
  if (isConfigured(connection, url)) return;
  const detail = `The metadata names ${what} on an origin that is not configured. If you trust it, set ${setting}.`;
  throw new NotSentError("address_refused", detail);
}
