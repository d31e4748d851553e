import { randomUUID } from "node:crypto";
import { type ConnectionVersion, type JsonObject, serviceActor } from "@onceward/contracts";
import type { HeaderMap } from "@onceward/upstream";
import { calculateJwkThumbprint, exportJWK, generateKeyPair, importJWK, type JWK, SignJWT } from "jose";
import { LRUCache } from "lru-cache";
import { connectionUrlOf } from "../public-url.ts";
import type { SendingStore } from "../tables.ts";
import { type KeptSecrets, placeColumns, placeOf } from "./kept-secrets.ts";
import { unsealedForMs } from "./secrets.ts";

export type SubjectTokens = ReturnType<typeof openSubjectTokens>;

type Claims = { subject?: string; operationId?: string; tool?: string };
type SigningKey = { kid?: string; key: Awaited<ReturnType<typeof importJWK>> };

const alg = "ES256";
const lifetime = "60s";

/** Each connection has its own key, so a token that was made for one server is worthless at any other. */
export function openSubjectTokens({ outbox }: SendingStore, kept: KeptSecrets, publicUrl: string | undefined) {
  async function storedKeyOf(connection: ConnectionVersion) {
    const place = placeOf(connection, "signing_key");
    const found = await kept.find(place);
    if (found?.sealed && found.public_key) return { sealed: found.sealed, publicKey: found.public_key };

    const pair = await generateKeyPair(alg, { extractable: true });
    const publicJwk = await exportJWK(pair.publicKey);
    const kid = await calculateJwkThumbprint(publicJwk);
    const sealed = await kept.seal({ ...(await exportJWK(pair.privateKey)), kid }, place);
    await outbox.transaction(async (trx, emit) => {
      const isFirst = await trx
        .insertInto("kept_secrets")
        .values({ ...place, sealed, public_key: { ...publicJwk, kid, alg, use: "sig" } as JsonObject })
        .onConflict((conflict) => conflict.columns(placeColumns).doNothing())
        .returning("id")
        .executeTakeFirst();
      const event = { org: connection.org, connection: connection.name, actor: serviceActor("invoker") };
      if (isFirst) emit({ ...event, type: "credential.key_created", details: { kid } });
    });
    // Another replica may have been quicker.
    return storedKeyOf(connection);
  }

  const keys = new LRUCache<string, SigningKey, ConnectionVersion>({
    max: 10_000,
    ttl: unsealedForMs,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    async fetchMethod(_id, _stale, { context: connection }) {
      const jwk = await kept.open<JWK>((await storedKeyOf(connection)).sealed, placeOf(connection, "signing_key"));
      return { kid: jwk.kid, key: await importJWK(jwk, alg) };
    },
  });

  return {
    publicKeys: async (connection: ConnectionVersion) =>
      connection.config.subjectToken ? [(await storedKeyOf(connection)).publicKey] : [],

    async header(
      connection: ConnectionVersion,
      name: string,
      { subject, operationId, tool }: Claims,
    ): Promise<HeaderMap> {
      const { kid, key } = await keys.forceFetch(connection.id, { context: connection });
      const iss = connectionUrlOf(publicUrl, connection);
      const claims = {
        iss,
        aud: connection.config.url,
        sub: subject,
        jti: randomUUID(),
        operation_id: operationId,
        tool,
      };
      const jwt = new SignJWT(claims)
        .setProtectedHeader({ alg, kid, typ: "JWT" })
        .setIssuedAt()
        .setExpirationTime(lifetime);
      return { [name.toLowerCase()]: await jwt.sign(key) };
    },
  };
}
