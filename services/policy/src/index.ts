import type { Service } from "@onceward/runtime";

export const policy: Service = { name: "policy", async start() {} };
