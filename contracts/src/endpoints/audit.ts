import type { Endpoints } from "../endpoint.ts";

export const auditEndpoints = {} as const satisfies Endpoints;
