import type { Service } from "@onceward/runtime";

export const invoker: Service = { name: "invoker", async start() {} };
