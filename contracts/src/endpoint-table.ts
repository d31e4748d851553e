import type { z } from "zod";
import { accessEndpoints } from "./endpoints/access.ts";
import { auditEndpoints } from "./endpoints/audit.ts";
import { callEndpoints } from "./endpoints/calls.ts";
import { caseEndpoints } from "./endpoints/cases.ts";
import { configurationEndpoints } from "./endpoints/configuration.ts";
import { connectionEndpoints } from "./endpoints/connections.ts";
import { decisionEndpoints } from "./endpoints/decisions.ts";
import { discoveryEndpoints } from "./endpoints/discovery.ts";
import { hookEndpoints } from "./endpoints/hooks.ts";
import { listingEndpoints } from "./endpoints/listings.ts";
import { operationEndpoints } from "./endpoints/operations.ts";
import { platformEndpoints } from "./endpoints/platform.ts";

export const endpoints = {
  ...callEndpoints,
  ...operationEndpoints,
  ...platformEndpoints,
  ...hookEndpoints,
  ...caseEndpoints,
  ...configurationEndpoints,
  ...connectionEndpoints,
  ...discoveryEndpoints,
  ...accessEndpoints,
  ...auditEndpoints,
  ...decisionEndpoints,
  ...listingEndpoints,
};

type Table = typeof endpoints;
export type EndpointName = keyof Table;
export type PublicEndpointName = {
  [Name in EndpointName]: Table[Name] extends { route: string } ? Name : never;
}[EndpointName];

/** What a caller sends. */
export type InputOf<Name extends EndpointName> = z.input<Table[Name]["input"]>;
/** What a handler receives, with defaults filled in. */
export type ParsedInputOf<Name extends EndpointName> = z.output<Table[Name]["input"]>;
export type OutputOf<Name extends EndpointName> = z.output<Table[Name]["output"]>;
