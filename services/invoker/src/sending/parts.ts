import { type ConnectionVersion, isOAuth } from "@onceward/contracts";
import type { Channel } from "@onceward/egress";
import { readSettings, type ServiceContext, SettingsError } from "@onceward/runtime";
import { openVault } from "@onceward/vault";
import { z } from "zod";
import { cacheConnections } from "./connections.ts";
import { trackAttention } from "./credentials/attention.ts";
import { staticCredential } from "./credentials/credential.ts";
import { keepSecrets } from "./credentials/kept-secrets.ts";
import { openSecrets } from "./credentials/secrets.ts";
import { openSubjectTokens } from "./credentials/subject-token.ts";
import { readEgressRules } from "./egress-rules.ts";
import { openCounters } from "./limits/counters.ts";
import { createLimiter } from "./limits/limiter.ts";
import { keepLinks } from "./links.ts";
import { oauthCredential } from "./oauth/oauth-credential.ts";
import type { SendingStore } from "./tables.ts";

export type Parts = Awaited<ReturnType<typeof openParts>>;

/** What sending is made of. */
export async function openParts(context: ServiceContext, store: SendingStore) {
  const { bus, env, log } = context;
  const { ONCEWARD_PUBLIC_URL: publicUrl } = readSettings(env, {
    ONCEWARD_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional(),
  });
  const rules = readEgressRules(env);
  const vault = await openVault(env).catch(({ message }) => Promise.reject(new SettingsError(message)));
  const counters = await openCounters(context);
  const connections = cacheConnections(bus);
  const secrets = openSecrets(vault, store.outbox, connections);
  const kept = keepSecrets(store.db, vault, secrets);

  function credentialOf(connection: ConnectionVersion, channel: Channel) {
    const { auth } = connection.config;
    return isOAuth(auth)
      ? oauthCredential({ db: store.db, kept, secrets }, connection, auth, channel)
      : staticCredential(connection, secrets);
  }

  return {
    bus,
    log,
    store,
    publicUrl,
    rules,
    vault,
    counters,
    connections,
    secrets,
    kept,
    limiter: createLimiter(counters, store.outbox, log),
    attention: trackAttention(store, log),
    subjectTokens: openSubjectTokens(store, kept, publicUrl),
    links: keepLinks(context, { rules, secrets, credentialOf }),
  };
}
