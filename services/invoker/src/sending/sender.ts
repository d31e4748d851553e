import type { ConnectionVersion, NotSent, SealedSecret, SecretBinding } from "@onceward/contracts";
import { type ServiceContext, SettingsError, type StoreContext } from "@onceward/runtime";
import { openVault } from "@onceward/vault";
import { cacheConnections } from "./connections.ts";
import { trackAttention } from "./credentials/attention.ts";
import { staticCredential } from "./credentials/credential.ts";
import { openSecrets } from "./credentials/secrets.ts";
import { readEgressRules } from "./egress-rules.ts";
import type { Want } from "./limits/claim.ts";
import { type Counters, openCounters } from "./limits/counters.ts";
import { createLimiter } from "./limits/limiter.ts";
import { keepLinks } from "./links.ts";
import { fetchListing } from "./listing.ts";
import { createPermit, type Permit } from "./permit.ts";
import type { SendingStore } from "./tables.ts";
import { postWebhook, type Webhook, type WebhookResult } from "./webhook.ts";

export type { Permit };

/** Everything between a decided request and a customer's socket. */
export type Sender = {
  connection(versionId: string): Promise<ConnectionVersion>;
  /** Opens the secret at a path of the connection's configuration, such as `auth.token`, and tells the trail. */
  secret(connection: ConnectionVersion, path: string): Promise<string>;
  /** The same for a secret that is no connection's. */
  openSecret(sealed: SealedSecret, binding: SecretBinding): Promise<string>;
  reserve(want: Want): Promise<Permit | NotSent>;
  postWebhook(webhook: Webhook): Promise<WebhookResult>;
  redis: Counters["redis"];
};

export async function openSender<Tables>(context: ServiceContext, invokerStore: StoreContext<Tables>): Promise<Sender> {
  const { bus, env, log } = context;
  const store = invokerStore as unknown as SendingStore;
  const rules = readEgressRules(env);
  const vault = await openVault(env).catch(({ message }) => Promise.reject(new SettingsError(message)));
  const counters = await openCounters(context);
  const limiter = createLimiter(counters, store.outbox, log);
  const connections = cacheConnections(bus);
  const secrets = openSecrets(vault, store.outbox, connections);
  const attention = trackAttention(store, log);
  const links = keepLinks(context, {
    rules,
    secrets,
    credentialOf: (connection) => staticCredential(connection, secrets),
  });
  const parts = { rules, links, limiter, attention, log };

  bus.serve({
    fetchListing: async (input) => fetchListing(parts, await connections.named(input), input.draft !== undefined),
  });

  return {
    connection: connections.version,
    secret: secrets.at,
    openSecret: (sealed, binding) => secrets.unseal(sealed, binding, "secret"),
    async reserve(want) {
      const share = await limiter.take(want);
      return share.kind === "not_sent" ? share : createPermit(parts, want, share);
    },
    postWebhook: (webhook) => postWebhook(rules, webhook),
    redis: counters.redis,
  };
}
