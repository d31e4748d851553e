import { z } from "zod";
import { auth, isOAuth, type SealedSecret, subjectToken, tls, webUrl } from "./credential.ts";
import { duration } from "./duration.ts";
import { providerEvents } from "./provider-events.ts";

export const connection = z.strictObject({
  kind: z.enum(["mcp", "http"]),
  url: webUrl,
  enabled: z.boolean().default(false),
  auth: auth.optional(),
  tls: tls.optional(),
  subjectToken: subjectToken.optional().describe("Send a signed JWT that names the subject and the operation"),
  openapi: z.string().optional().describe("For kind http: a file next to the configuration, or a URL"),
  rateLimit: z
    .strictObject({
      perMinute: z.int().positive().default(120),
      concurrent: z.int().positive().default(8),
    })
    .prefault({}),
  breakAfter: z.int().positive().optional().describe("Failures in a row that open a breaker; 10 if left out"),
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

/** Everywhere that a connection's secrets are sent. They are bound to it, so a change here voids them. */
export function secretOrigin({ url, auth }: Pick<Connection, "url" | "auth">): string {
  const urls = isOAuth(auth) ? [url, auth.issuer, auth.tokenUrl] : [url];
  return [...new Set(urls.flatMap((each) => (each ? new URL(each).origin : [])))].join(" ");
}
