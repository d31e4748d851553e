import type { Endpoints } from "../endpoint.ts";

export const caseEndpoints = {} as const satisfies Endpoints;
