import type { Endpoints } from "../endpoint.ts";

export const platformEndpoints = {} as const satisfies Endpoints;
