import { type ConnectionVersion, secretOrigin } from "@onceward/contracts";
import { type Channel, type EgressRules, openChannel } from "@onceward/egress";
import type { ServiceContext } from "@onceward/runtime";
import { openUpstream, type Upstream } from "@onceward/upstream";
import { LRUCache } from "lru-cache";
import type { Credential } from "./credentials/credential.ts";
import type { Secrets } from "./credentials/secrets.ts";
import { secureContextOf } from "./credentials/secure-context.ts";

/** The sockets, session and credential of one connection version on this replica. */
export type Link = { channel: Channel; upstream: Upstream; credential: Credential; close(): Promise<void> };

export type Links = ReturnType<typeof keepLinks>;

type Parts = {
  rules: EgressRules;
  secrets: Secrets;
  credentialOf(connection: ConnectionVersion, channel: Channel): Credential;
};

/** Longer than any request takes, and than the usual time between listings. */
const idleLinkMs = 15 * 60_000;

export function keepLinks({ every, onStop }: ServiceContext, { rules, secrets, credentialOf }: Parts) {
  function open(connection: ConnectionVersion): Link {
    const { config } = connection;
    const secureContext = config.tls && (() => secureContextOf(connection, secrets));
    const channel = openChannel(secretOrigin(config).split(" "), { rules, secureContext });
    const upstream = openUpstream(channel, new URL(config.url));
    const close = () => upstream.close().then(channel.close);
    return { channel, upstream, credential: credentialOf(connection, channel), close };
  }

  const links = new LRUCache<string, Link>({
    max: 20_000,
    ttl: idleLinkMs,
    updateAgeOnGet: true,
    dispose: (link) => void link.close(),
  });
  every("close idle links", 60_000, async () => links.purgeStale());
  onStop(async () => {
    await Promise.all([...links.values()].map((link) => link.close()));
  });

  return {
    /** A link of the caller's own, which it must close. */
    open,
    of(connection: ConnectionVersion): Link {
      let link = links.get(connection.id);
      if (!link) {
        link = open(connection);
        links.set(connection.id, link);
      }
      return link;
    },
  };
}
