import { z } from "zod";
import type { Endpoints } from "../endpoint.ts";
import { connectionName, orgName } from "../names.ts";

export const hookEndpoints = {
  receiveProviderEvents: {
    service: "invoker",
    route: "POST /hooks/:org/:connection",
    roles: "anyone",
    summary: "Take a provider's signed events as evidence. The HTTP body is the provider's own, and so is the answer's",
    input: z.strictObject({
      org: orgName,
      connection: connectionName,
      headers: z.record(z.string(), z.string()).describe("By lower-case name"),
      body: z.string().describe("The bytes as they arrived, in base64, because a signature covers exactly those"),
    }),
    output: z.object({
      accepted: z.int(),
      duplicates: z.int(),
      reply: z.string().describe("The text that the provider expects as an acknowledgement"),
    }),
  },
} as const satisfies Endpoints;
