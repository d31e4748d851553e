import { z } from "zod";

/**
 * The CLI reads `env` and `file` and sends the value. `sealed` stands for a value that is stored already: it is what
 * the API shows, and applying it keeps that value.
 */
export const secret = z.union(
  [
    z.string().min(1).max(32_768),
    z.strictObject({ env: z.string() }),
    z.strictObject({ file: z.string() }),
    z.strictObject({ sealed: z.literal(true) }),
  ],
  { error: "Write { env: NAME } or { file: PATH }" },
);
export type Secret = z.infer<typeof secret>;

/** A secret opens only for the place it was sealed for. */
export type SecretBinding = { org: string; connection: string; origin: string };

export type SealedSecret = { masterKeyId: string; wrappedDataKey: string; ciphertext: string };

export const webUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .max(2048)
  .refine(
    (url) => !/^\w+:[/\\]*[^/\\?#]*@/.test(url),
    "Put the user name and password under `auth`, where they are sealed",
  );

const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,128}$/, "Not a header name")
  .refine((name) => !isTransportHeader(name), "Onceward sets this header itself");

/** Headers that frame or route a request. Neither configuration nor a call may set one. */
export function isTransportHeader(name: string): boolean {
  return /^(host|connection|keep-alive|te|trailer|upgrade|expect|forwarded|accept-encoding|content-(length|encoding)|transfer-encoding|last-event-id|(proxy|mcp|x-forwarded)-.*|x-(original|rewrite)-url|x-(http-)?method(-override)?)$/i.test(
    name,
  );
}

const oauth = {
  scope: z.string().max(2048).optional().describe("Defaults to what the server's metadata asks for"),
  audience: z.string().max(2048).optional().describe("For an authorisation server that asks for one"),
  issuer: webUrl.optional().describe("The authorisation server. Required unless it shares the connection's origin"),
  tokenUrl: webUrl.optional().describe("For a server without metadata, or whose token endpoint has its own origin"),
  clientSecret: secret.optional(),
  clientAuthentication: z.enum(["basic", "post"]).optional().describe("How the secret is sent; defaults to metadata"),
  privateKey: secret.optional().describe("A PEM key that signs a client assertion, in place of a secret"),
};

export const auth = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("bearer"), token: secret }),
  z.strictObject({ kind: z.literal("header"), name: headerName, value: secret }),
  z.strictObject({
    kind: z.literal("basic"),
    username: z.string().regex(/^[^:]*$/, "Must not contain a colon"),
    password: secret,
  }),
  z.strictObject({ kind: z.literal("oauth_client_credentials"), clientId: z.string().min(1).max(2048), ...oauth }),
  z.strictObject({
    kind: z.literal("oauth_authorization_code"),
    clientId: z.string().min(1).max(2048).optional().describe("If left out, Onceward registers itself"),
    authorizationUrl: webUrl.optional().describe("For a server without metadata"),
    ...oauth,
  }),
]);
export type Auth = z.infer<typeof auth>;
export type OAuth = Extract<Auth, { kind: `oauth_${string}` }>;

export const isOAuth = (given: Auth | undefined): given is OAuth => given?.kind.startsWith("oauth_") === true;

export const tls = z
  .strictObject({
    certificate: secret.optional().describe("Onceward's certificate chain for mutual TLS, as PEM"),
    key: secret.optional().describe("Its private key, as PEM"),
    ca: secret.optional().describe("The authorities to trust in place of the public ones, as PEM"),
  })
  .refine(({ certificate, key }) => !certificate === !key, "Mutual TLS needs both `certificate` and `key`");

export const subjectToken = z.strictObject({ header: headerName.default("Onceward-Subject") });
