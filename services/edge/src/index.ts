import type { Service } from "@onceward/runtime";

export const edge: Service = { name: "edge", async start() {} };
