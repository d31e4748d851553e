import type { ConnectionVersion, NotSent, SealedSecret, SecretBinding } from "@onceward/contracts";
import type { ServiceContext, StoreContext } from "@onceward/runtime";
import { resealSecrets } from "./credentials/reseal.ts";
import { healthOf } from "./health.ts";
import type { Want } from "./limits/claim.ts";
import type { Counters } from "./limits/counters.ts";
import { fetchListing } from "./listing.ts";
import { authorise, finish } from "./oauth/authorisation.ts";
import { openParts } from "./parts.ts";
import { createPermit, type Permit } from "./permit.ts";
import type { SendingStore } from "./tables.ts";
import { testConnection } from "./test-connection.ts";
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

export async function openSender<Tables>(context: ServiceContext, store: StoreContext<Tables>): Promise<Sender> {
  const parts = await openParts(context, store as unknown as SendingStore);
  const { connections, secrets, limiter } = parts;

  context.every("discard kept secrets", 10 * 60_000, parts.kept.discardOnce);
  context.bus.serve({
    fetchListing: async (input) => fetchListing(parts, await connections.named(input), input.draft !== undefined),
    testConnection: async (input) => testConnection(parts, await connections.named(input)),
    getConnectionHealth: async (input) => healthOf(parts, await connections.named(input)),
    authoriseConnection: async (input, { actor }) => authorise(parts, await connections.named(input), actor),
    finishAuthorisation: (callback) => finish(parts, callback),
    async getSubjectTokenKeys(input) {
      const connection = await connections.namedIfAny(input);
      return { keys: connection ? await parts.subjectTokens.publicKeys(connection) : [] };
    },
    resealSecrets: ({ cursor }, { actor }) => resealSecrets(parts, cursor, actor),
  });

  return {
    connection: connections.version,
    secret: secrets.at,
    openSecret: (sealed, binding) => secrets.unseal(sealed, binding, "secret"),
    async reserve(want) {
      const share = await limiter.take(want);
      return share.kind === "not_sent" ? share : createPermit(parts, want, share);
    },
    postWebhook: (webhook) => postWebhook(parts.rules, webhook),
    redis: parts.counters.redis,
  };
}
