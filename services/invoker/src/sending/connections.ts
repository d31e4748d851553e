import { type ConnectionVersion, Problem } from "@onceward/contracts";
import type { Bus } from "@onceward/runtime";
import { LRUCache } from "lru-cache";

export type Connections = ReturnType<typeof cacheConnections>;

export function cacheConnections(bus: Bus) {
  const versions = new LRUCache<string, ConnectionVersion>({
    max: 10_000,
    ignoreFetchAbort: true,
    fetchMethod: (id) => bus.request("getConnectionVersion", { id }),
  });
  return {
    version: async (id: string) => versions.get(id) ?? versions.forceFetch(id),

    /** A version never changes, except that its secrets are sealed anew when the master key is rotated. */
    reload: (id: string) => versions.forceFetch(id, { forceRefresh: true }),

    /** For routes that anyone may call, which must not show which connections exist. */
    namedIfAny: ({ org, name }: { org: string; name: string }) =>
      bus.request("getCurrentConnection", { org, name }).catch((problem: Problem) => {
        if (problem.status !== 404) throw problem;
      }),

    /** The current version, or the draft that `apply` is trying. */
    async named({ org, name, draft }: { org: string; name: string; draft?: string }): Promise<ConnectionVersion> {
      if (!draft) return bus.request("getCurrentConnection", { org, name });
      const version = await versions.forceFetch(draft);
      if (version.org === org && version.name === name) return version;
      throw new Problem(404, "not_found", `The connection ${name} has no such draft.`);
    },
  };
}
