import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export type TcpProxy = Awaited<ReturnType<typeof startProxy>>;

/** A loopback TCP proxy in front of the server at `target`. Its `url` differs from that one only in the port. */
export async function startProxy(target: string) {
  const url = new URL(target);
  const upstream = { host: url.hostname, port: Number(url.port), noDelay: true };
  const sockets = new Set<Socket>();
  let refusing = false;
  let droppingReplies = false;

  const proxy = createServer({ noDelay: true }, (client) => {
    if (refusing) return void client.resetAndDestroy();
    const server = connect(upstream);
    client.pipe(server);
    server.on("data", (chunk) => droppingReplies || client.write(chunk));
    server.on("close", () => client.end());
    client.on("close", () => server.destroy());
    for (const socket of [client, server]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    }
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  url.port = String((proxy.address() as AddressInfo).port);

  function reset(): void {
    for (const socket of sockets) socket.destroy();
  }

  return {
    url: url.href,
    /** Ends the open connections. New ones work. */
    reset,
    /** Ends the open connections, and refuses new ones until `restore`. */
    cut(): void {
      refusing = true;
      reset();
    },
    /** Requests still arrive, but nothing comes back until `restore`: how an acknowledgement gets lost. */
    dropReplies(): void {
      droppingReplies = true;
    },
    restore(): void {
      // A connection that has missed bytes is of no further use.
      if (droppingReplies) reset();
      refusing = false;
      droppingReplies = false;
    },
    close(): void {
      proxy.close();
      reset();
    },
  };
}
