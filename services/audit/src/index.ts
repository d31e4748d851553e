import type { Service } from "@onceward/runtime";

export const audit: Service = { name: "audit", async start() {} };
