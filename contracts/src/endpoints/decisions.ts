import { z } from "zod";
import type { ConnectionVersion } from "../connection.ts";
import type { Decision, DecisionRequest, Standing } from "../decision.ts";
import { type Endpoints, trusted } from "../endpoint.ts";
import type { MappingVersion } from "../mapping.ts";
import { connectionName, id, orgName } from "../names.ts";

/** What the invoker asks of policy. */
export const decisionEndpoints = {
  decideCalls: {
    service: "policy",
    summary: "Decide each of these calls, in order. One that cannot be decided fails alone",
    input: trusted<DecisionRequest[]>(),
    output: trusted<Decision[]>(),
    timeoutMs: 5000,
  },
  getMappingVersion: {
    service: "policy",
    summary: "One mapping version, with its pinned definitions",
    input: z.object({ id }),
    output: trusted<MappingVersion>(),
    timeoutMs: 5000,
  },
  getConnectionVersion: {
    service: "policy",
    summary: "One connection version, with its sealed secrets",
    input: z.object({ id }),
    output: trusted<ConnectionVersion>(),
    timeoutMs: 5000,
  },
  getCurrentConnection: {
    service: "policy",
    summary: "The current version of a connection, enabled or not, with its sealed secrets",
    input: z.object({ org: orgName, name: connectionName }),
    output: trusted<ConnectionVersion>(),
    timeoutMs: 5000,
  },
  listSealedVersions: {
    service: "policy",
    summary: "Up to 100 connection versions that hold secrets, of all organisations, in the order of their ids",
    input: z.object({ after: id.optional() }),
    output: trusted<ConnectionVersion[]>(),
  },
  replaceSealedSecrets: {
    service: "policy",
    summary: "Store a connection version's secrets as they were sealed again under a new master key",
    input: z.object({ id, secrets: trusted<ConnectionVersion["secrets"]>() }),
    output: z.object({}),
  },
  getStanding: {
    service: "policy",
    summary: "Where an operation's connections and tool stand now",
    input: z.object({ org: orgName, mappingVersionId: id }),
    output: trusted<Standing>(),
    timeoutMs: 5000,
  },
} as const satisfies Endpoints;
