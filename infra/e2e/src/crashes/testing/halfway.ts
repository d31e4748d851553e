import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A TCP proxy that can let half of one refund's bytes through, and hold back the rest. */
export async function startHalfway(target: string) {
  const sockets = new Set();
  let onHalfSent: ((cut: () => void) => void) | undefined;
  const proxy = createServer((client) => {
    const server = connect(Number(new URL(target).port), "127.0.0.1");
    server.pipe(client);
    client.on("data", (chunk) => {
      const at = onHalfSent ? chunk.indexOf('"orders.refund"') : -1;
      if (at === -1) return void server.write(chunk);
      server.write(chunk.subarray(0, at + 20));
      onHalfSent(() => client.destroy());
      onHalfSent = undefined;
    });
    for (const socket of [client, server]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => [client, server].map((each) => each.destroy()));
    }
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");

  return {
    origin: `http://127.0.0.1:${proxy.address().port}`,
    /** Resolves in the middle of the next refund, with a function that cuts its connection. */
    nextRefund: () =>
      new Promise<() => void>((resolve) => {
        onHalfSent = resolve;
      }),
    close(): void {
      proxy.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
