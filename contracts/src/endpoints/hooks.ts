import type { Endpoints } from "../endpoint.ts";

export const hookEndpoints = {} as const satisfies Endpoints;
