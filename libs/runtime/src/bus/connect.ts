import { internalSubjects, type ServiceName } from "@onceward/contracts";
import { connect, type NatsConnection } from "nats";

/** `urls` is one `nats://user:password@host:port`, or one per cluster node with commas between. */
export function connectNats(urls: string, service: ServiceName): Promise<NatsConnection> {
  const servers = urls.split(",").map((url) => new URL(url.trim()));
  const { username, password, protocol } = servers[0] as URL;
  return connect({
    servers: servers.map(({ host }) => host),
    ...(username && { user: decodeURIComponent(username), pass: decodeURIComponent(password) }),
    ...(protocol === "tls:" && { tls: {} }),
    name: `onceward-${service}`,
    inboxPrefix: internalSubjects.inboxPrefix(service),
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    pingInterval: 10_000,
    // Otherwise each request captures a stack trace.
    noAsyncTraces: true,
  });
}
