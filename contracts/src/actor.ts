import { z } from "zod";

/** Held per organisation. The operator stands above them, and may do everything. */
export const role = z.enum(["administrator", "on_call", "approver", "auditor", "platform"]);
export type Role = z.infer<typeof role>;

/** Who did something, as the trail records it. */
export const actor = z.object({
  kind: z.enum(["key", "person", "nats", "provider", "service"]),
  id: z.string(),
  name: z.string(),
});
export type Actor = z.infer<typeof actor>;

export const serviceNames = ["discovery", "policy", "invoker", "reconciler", "audit", "edge"] as const;
export type ServiceName = (typeof serviceNames)[number];

export const serviceActor = (name: ServiceName): Actor => ({ kind: "service", id: name, name });
