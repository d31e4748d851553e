import type { Service } from "@onceward/runtime";

export const reconciler: Service = { name: "reconciler", async start() {} };
