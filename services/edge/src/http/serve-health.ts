import { Problem } from "@onceward/contracts";
import { batched, type ServiceContext } from "@onceward/runtime";
import type { FastifyInstance } from "fastify";

const probeTimeoutMs = 3000;

/** `/healthz` says that the process runs; `/readyz` that a call could be decided and recorded. */
export function serveHealth(server: FastifyInstance, { bus, stopping }: ServiceContext): void {
  // Anyone may ask, so all who ask at once share one probe.
  const probe = batched<undefined, undefined>(async () => {
    const deadline = Date.now() + probeTimeoutMs;
    await Promise.all([
      bus.request("getSummaries", { ids: [] }, { deadline }),
      bus.request("authenticate", { credential: "" }, { deadline }).catch((problem: Problem) => {
        if (problem.status >= 500) throw problem;
      }),
    ]).catch(({ message }: Problem) => {
      throw new Problem(503, "not_ready", message);
    });
    return [];
  });

  server.get("/healthz", async () => ({ status: "ok" }));
  server.get("/readyz", async () => {
    if (stopping.aborted) throw new Problem(503, "not_ready", "The edge is stopping.");
    await probe(undefined);
    return { status: "ready" };
  });
}
