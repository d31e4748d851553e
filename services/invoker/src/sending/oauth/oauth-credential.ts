import { setTimeout as sleep } from "node:timers/promises";
import type { ConnectionVersion, OAuth } from "@onceward/contracts";
import { type Channel, NotSentError } from "@onceward/egress";
import { type Grant, GrantRefused, grantClientCredentials, refreshGrant, type Tokens } from "@onceward/upstream";
import { ConstantBackoff, handleAll, retry } from "cockatiel";
import type { Kysely } from "kysely";
import { type Credential, NeedsAttention } from "../credentials/credential.ts";
import type { KeptSecrets } from "../credentials/kept-secrets.ts";
import { type Secrets, unsealedForMs } from "../credentials/secrets.ts";
import type { SendingTables } from "../tables.ts";
import { giveUpLease, leaseGrant, saveRenewedGrant } from "./grant-store.ts";
import { grantPlaceOf, oauthClientOf, oauthTimeoutMs } from "./oauth-client.ts";

export type OAuthParts = { db: Kysely<SendingTables>; kept: KeptSecrets; secrets: Secrets };

const leaseMs = oauthTimeoutMs + 15_000;
const restAfterFailureMs = 2000;
const clientGrantKeptMs = 2 * 24 * 3_600_000;
// The old refresh token is spent by then, so losing the new one would need a person to consent again.
const insistently = retry(handleAll, { maxAttempts: 20, backoff: new ConstantBackoff(500) });

/** A token is renewed while it still has the whole of a call's timeout, and a margin, left to run. */
function isFresh({ obtainedAt, expiresAt }: Tokens, validForMs: number): boolean {
  return expiresAt - Date.now() > validForMs + Math.min(30_000, (expiresAt - obtainedAt) / 4);
}

/** Callers on one replica share a renewal, and replicas share it through a lease in Postgres. */
export function oauthCredential(
  { db, kept, secrets }: OAuthParts,
  connection: ConnectionVersion,
  auth: OAuth,
  channel: Channel,
): Credential {
  const place = grantPlaceOf(connection, auth);
  const isConsented = auth.kind === "oauth_authorization_code";
  let held: { grant: Grant; revision: number; until: number } | undefined;
  let rejectedToken: string | undefined;
  let failure: { error: unknown; until: number } | undefined;
  let obtaining: Promise<Grant> | undefined;

  const isUsable = (grant: Grant, validForMs: number) =>
    // Without a refresh token, only the server can say that a consent has run out.
    isConsented && !grant.refreshToken ? true : grant.accessToken !== rejectedToken && isFresh(grant, validForMs);

  const heldGrant = () => (held && performance.now() < held.until ? held.grant : undefined);

  function hold(grant: Grant, revision: number): Grant {
    held = { grant, revision, until: performance.now() + unsealedForMs };
    return grant;
  }

  async function read() {
    const { sealed, revision = 0, revoked = false } = (await kept.find(place)) ?? {};
    if (isConsented && (!sealed || revoked)) {
      const cause = revoked ? "The grant was revoked or has expired" : "Nobody has authorised this connection";
      throw new NeedsAttention(`${cause}. Run: onceward connections authorise ${connection.name}`);
    }
    if (!sealed) return { revision };
    const known = held?.revision === revision ? heldGrant() : undefined;
    return { revision, grant: known ?? hold(await kept.open<Grant>(sealed, place), revision) };
  }

  async function obtain(validForMs: number): Promise<Grant> {
    const giveUpAt = performance.now() + 2 * leaseMs;
    const first = await read();
    if (first.grant && isUsable(first.grant, validForMs)) return first.grant;
    for (let waitMs = 20; performance.now() < giveUpAt; waitMs = Math.min(waitMs * 2, 500)) {
      const leased = await leaseGrant(db, place, first.revision, leaseMs, isConsented ? undefined : clientGrantKeptMs);
      if (leased) return renew(first.revision, first.grant);
      await sleep(waitMs);
      // What another replica has just obtained is as good as it gets, however short its life.
      const { revision, grant } = await read();
      if (grant && revision !== first.revision) return grant;
    }
    throw new NotSentError("credential_unavailable", "Another replica is still renewing the token.", 1000);
  }

  async function renew(revision: number, old: Grant | undefined): Promise<Grant> {
    let grant: Grant;
    try {
      const oauth = await oauthClientOf(connection, auth, channel, secrets);
      grant = await (isConsented && old ? refreshGrant(oauth, old) : grantClientCredentials(oauth));
    } catch (error) {
      const revoked = isConsented && error instanceof GrantRefused && error.oauthError === "invalid_grant";
      await giveUpLease(db, place, revision, revoked);
      const explained = error instanceof GrantRefused ? new NeedsAttention(error.message) : error;
      // A revoked grant is remembered in Postgres, where a new consent replaces it at once.
      if (!revoked) failure = { error: explained, until: performance.now() + restAfterFailureMs };
      throw explained;
    }
    const saved = await insistently.execute(async () =>
      saveRenewedGrant(db, place, revision, await kept.seal(grant, place)),
    );
    // Some servers issue the same token again.
    rejectedToken = undefined;
    return saved ? hold(grant, revision + 1) : grant;
  }

  async function current(validForMs: number): Promise<Grant> {
    const grant = heldGrant();
    if (grant && grant.accessToken !== rejectedToken && isUsable(grant, validForMs)) return grant;
    if (failure && performance.now() < failure.until) throw failure.error;
    obtaining ??= obtain(validForMs).finally(() => {
      obtaining = undefined;
    });
    return obtaining;
  }

  return {
    async headers(validForMs) {
      const { accessToken } = await current(validForMs).catch((error) => {
        // Renewal starts early so that calls can ride out a short outage of the authorisation server.
        const old = held?.grant;
        const stillGood = old && old.accessToken !== rejectedToken && old.expiresAt - Date.now() > validForMs;
        if (stillGood && !(error instanceof NeedsAttention)) return old;
        throw error;
      });
      return { authorization: `Bearer ${accessToken}` };
    },
    rejected({ authorization }) {
      if (authorization === `Bearer ${held?.grant.accessToken}`) rejectedToken = held?.grant.accessToken;
    },
  };
}
