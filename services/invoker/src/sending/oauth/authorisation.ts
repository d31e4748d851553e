import { hash, randomBytes } from "node:crypto";
import { type Actor, type ConnectionVersion, type ParsedInputOf, Problem } from "@onceward/contracts";
import { beginAuthorisation, finishAuthorisation, type PendingGrant } from "@onceward/upstream";
import { fromNow, placeOf } from "../credentials/kept-secrets.ts";
import { withinListingLimits } from "../listing.ts";
import type { Parts } from "../parts.ts";
import { connectionUrlOf } from "../public-url.ts";
import { saveNewGrant } from "./grant-store.ts";
import { grantPlaceOf, oauthClientOf } from "./oauth-client.ts";

type Pending = { grant: PendingGrant; actor: Actor; grantVariant: string };
type Callback = ParsedInputOf<"finishAuthorisation">;

const consentWindowMs = 15 * 60_000;

const pendingPlaceOf = (connection: ConnectionVersion, state: string) =>
  placeOf(connection, "authorisation", hash("sha256", state));

const notExpected = () =>
  new Problem(400, "unknown_authorisation", "This authorisation has expired or was used already. Start it again.");

export async function authorise(parts: Parts, connection: ConnectionVersion, actor: Actor) {
  const { org, name, config } = connection;
  const { auth } = config;
  if (auth?.kind !== "oauth_authorization_code") {
    throw new Problem(409, "not_authorisation_code", `The connection ${name} does not use oauth_authorization_code.`);
  }
  // An address for each connection keeps one organisation from finishing a flow with another's registered client.
  const redirectUri = `${connectionUrlOf(parts.publicUrl, connection)}/oauth/callback`;
  const state = randomBytes(32).toString("base64url");
  const { url, pending } = await withinListingLimits(parts, connection, async () => {
    const oauth = await oauthClientOf(connection, auth, parts.links.of(connection).channel, parts.secrets);
    return beginAuthorisation(oauth, { redirectUri, state, clientName: `Onceward (${org}/${name})` });
  });

  const place = pendingPlaceOf(connection, state);
  const remembered: Pending = { grant: pending, actor, grantVariant: grantPlaceOf(connection, auth).variant };
  const sealed = await parts.kept.seal(remembered, place);
  await parts.store.outbox.transaction(async (trx, emit) => {
    await trx
      .insertInto("kept_secrets")
      .values({ ...place, sealed, discard_at: fromNow(consentWindowMs) })
      .execute();
    emit({ org, type: "credential.authorisation_started", actor, connection: name, details: {} });
  });
  return { url, redirectUri, expiresAt: new Date(Date.now() + consentWindowMs).toISOString() };
}

export async function finish(parts: Parts, { org, name, state, code, iss }: Callback) {
  const connection = await parts.connections.namedIfAny({ org, name });
  if (!connection) throw notExpected();
  const { auth } = connection.config;
  const pending = await takePending(parts, connection, state);
  if (!pending || auth?.kind !== "oauth_authorization_code") throw notExpected();
  const place = grantPlaceOf(connection, auth);
  if (place.variant !== pending.grantVariant) throw notExpected();
  if (!code) throw new Problem(400, "consent_refused", "The authorisation server did not grant access.");

  const grant = await withinListingLimits(parts, connection, async () => {
    const oauth = await oauthClientOf(connection, auth, parts.links.of(connection).channel, parts.secrets);
    return finishAuthorisation(oauth, pending.grant, { code, iss });
  });
  const sealed = await parts.kept.seal(grant, place);
  await parts.store.outbox.transaction(async (trx, emit) => {
    await saveNewGrant(trx, place, sealed);
    const details = { renewable: grant.refreshToken !== undefined };
    emit({ org, type: "credential.authorised", actor: pending.actor, connection: name, details });
  });
  await parts.attention.clear(connection);
  return { message: `The connection ${name} is authorised. You can close this page.` };
}

async function takePending({ store, kept }: Parts, connection: ConnectionVersion, state: string) {
  const place = pendingPlaceOf(connection, state);
  const row = await store.db
    .deleteFrom("kept_secrets")
    .where((each) => each.and(place))
    .where("discard_at", ">", fromNow(0))
    .returning("sealed")
    .executeTakeFirst();
  return row?.sealed ? kept.open<Pending>(row.sealed, place) : undefined;
}
