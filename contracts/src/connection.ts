import { z } from "zod";
import { auth, type SealedSecret } from "./credential.ts";
import { duration } from "./duration.ts";
import { providerEvents } from "./provider-events.ts";

export const connection = z.strictObject({
  kind: z.enum(["mcp", "http"]),
  url: z.url({ protocol: /^https?$/ }).max(2048),
  enabled: z.boolean().default(false),
  auth: auth.optional(),
  openapi: z.string().optional().describe("For kind http: a file next to the configuration, or a URL"),
  rateLimit: z
    .strictObject({
      perMinute: z.int().positive().default(120),
      concurrent: z.int().positive().default(8),
    })
    .prefault({}),
  listEvery: duration.default("5m"),
  events: providerEvents.optional(),
});
export type Connection = z.infer<typeof connection>;

/** A connection as it was at one moment. It never changes, so it is cached by id. */
export type ConnectionVersion = {
  id: string;
  org: string;
  name: string;
  /** Each secret in it is replaced by `{ sealed: true }`. */
  config: Connection;
  /** By the secret's path in `config`, such as `auth.token`. */
  secrets: Record<string, SealedSecret>;
};
