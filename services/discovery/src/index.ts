import type { Service } from "@onceward/runtime";

export const discovery: Service = { name: "discovery", async start() {} };
