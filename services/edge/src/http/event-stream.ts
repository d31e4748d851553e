import { once } from "node:events";
import type { FastifyReply } from "fastify";

export type EventStream = ReturnType<typeof openEventStream>;

const keepAliveMs = 15_000;

/** Takes a reply over as server-sent events. `ended` aborts once the client has gone or the edge stops. */
export function openEventStream(reply: FastifyReply, stopping: AbortSignal) {
  const response = reply.hijack().raw;
  const ending = new AbortController();
  const stop = () => ending.abort();
  const keepAlive = setInterval(() => response.write(":\n\n"), keepAliveMs);
  const release = () => {
    stop();
    clearInterval(keepAlive);
    stopping.removeEventListener("abort", stop);
  };
  stopping.addEventListener("abort", stop);
  response.once("close", release);
  if (stopping.aborted || response.destroyed) release();
  response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-store",
    // Otherwise an edge that is stopping would wait for the idle socket.
    connection: "close",
    "x-accel-buffering": "no",
  });

  return {
    ended: ending.signal,

    /** Waits for a slow reader, so that nothing piles up here. Without `data`, it only moves the client's position. */
    async send({ id, data }: { id?: string; data?: unknown }): Promise<void> {
      const lines = [id && `id: ${id}\n`, data && `data: ${JSON.stringify(data)}\n`].filter(Boolean);
      if (!response.write(`${lines.join("")}\n`)) await once(response, "drain", { signal: ending.signal }).catch(stop);
    },

    end(): void {
      release();
      response.end();
    },
  };
}
