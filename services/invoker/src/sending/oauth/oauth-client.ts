import type { ConnectionVersion, OAuth } from "@onceward/contracts";
import type { Channel } from "@onceward/egress";
import { digestJson } from "@onceward/json";
import type { OAuthClient } from "@onceward/upstream";
import { type Place, placeOf } from "../credentials/kept-secrets.ts";
import type { Secrets } from "../credentials/secrets.ts";

export const oauthTimeoutMs = 15_000;

/**
 * A person's consent outlives edits of the connection, unless they change what was consented to. A client's own
 * token does not, so that a new secret is put to the test at once.
 */
export function grantPlaceOf(
  connection: ConnectionVersion,
  { kind, clientId, scope, audience, issuer, tokenUrl }: OAuth,
): Place {
  const consent = [connection.config.url, clientId, scope, audience, issuer, tokenUrl].map((each) => each ?? null);
  return placeOf(connection, "grant", kind === "oauth_client_credentials" ? connection.id : digestJson(consent));
}

export async function oauthClientOf(
  connection: ConnectionVersion,
  auth: OAuth,
  channel: Channel,
  secrets: Secrets,
): Promise<OAuthClient> {
  const secret = auth.clientSecret && (await secrets.at(connection, "auth.clientSecret")).trim();
  const privateKey = auth.privateKey && (await secrets.at(connection, "auth.privateKey"));
  return {
    channel,
    connection: { ...connection.config, auth },
    client: auth.clientId
      ? { id: auth.clientId, secret, privateKey, authentication: auth.clientAuthentication }
      : undefined,
    deadline: performance.now() + oauthTimeoutMs,
  };
}
