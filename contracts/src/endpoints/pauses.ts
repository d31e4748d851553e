import { z } from "zod";
import { actor } from "../actor.ts";
import { type Endpoints, staff } from "../endpoint.ts";
import { connectionName, orgName, text, timestamp, toolName } from "../names.ts";

const pause = z.object({
  scope: z.enum(["organisation", "connection", "tool"]),
  name: z.string(),
  reason: z.string(),
  by: actor,
  at: timestamp,
});
export type Pause = z.infer<typeof pause>;

/** With neither a tool nor a connection, the whole organisation. */
const target = z.strictObject({ org: orgName, tool: toolName.optional(), connection: connectionName.optional() });
const pauses = z.object({ items: z.array(pause) });

export const pauseEndpoints = {
  listPauses: {
    service: "policy",
    route: "GET /v1/orgs/:org/pauses",
    roles: staff,
    summary: "Where writes are paused",
    input: z.strictObject({ org: orgName }),
    output: pauses,
  },
  pauseWrites: {
    service: "policy",
    route: "POST /v1/orgs/:org/pauses",
    roles: ["on_call", "administrator"],
    summary: "Pause the writes of a tool, a connection or the organisation. Reads and read-backs go on",
    input: target.extend({ reason: text(2000) }),
    output: pauses,
  },
  resumeWrites: {
    service: "policy",
    route: "DELETE /v1/orgs/:org/pauses",
    roles: ["on_call", "administrator"],
    summary: "Lift one pause. Answers with those that remain",
    input: target,
    output: pauses,
  },
} as const satisfies Endpoints;
