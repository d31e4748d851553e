import type { ServiceName } from "@onceward/contracts";
import type { Service } from "@onceward/runtime";

/** A process loads only the services that it runs. */
export const loadService: Record<ServiceName, () => Promise<Service>> = {
  discovery: async () => (await import("@onceward/discovery")).discovery,
  policy: async () => (await import("@onceward/policy")).policy,
  invoker: async () => (await import("@onceward/invoker")).invoker,
  reconciler: async () => (await import("@onceward/reconciler")).reconciler,
  audit: async () => (await import("@onceward/audit")).audit,
  edge: async () => (await import("@onceward/edge")).edge,
};
