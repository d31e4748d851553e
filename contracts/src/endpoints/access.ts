import { z } from "zod";
import type { Actor, Role } from "../actor.ts";
import type { CallContext } from "../call.ts";
import { type Endpoints, trusted } from "../endpoint.ts";

/** Whom a credential stands for. */
export type Principal = {
  actor: Actor;
  operator: boolean;
  /** By organisation. */
  roles: Record<string, Role[]>;
  /** Set for a session token, which holds no role and opens only this organisation's MCP endpoint. */
  session?: { org: string; context: CallContext };
  expiresAt?: string;
};

export const accessEndpoints = {
  authenticate: {
    service: "policy",
    summary: "Whom a key, session token or sign-in cookie stands for; a 401 problem if nobody",
    input: z.object({ credential: z.string() }),
    output: trusted<Principal>(),
    timeoutMs: 5000,
  },
} as const satisfies Endpoints;
