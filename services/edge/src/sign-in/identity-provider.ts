import { flag, Problem } from "@onceward/contracts";
import { type Env, readSettings } from "@onceward/runtime";
import * as oidc from "openid-client";
import { z } from "zod";
import { isLoopback } from "./cookies.ts";

/** What the browser keeps while it is away, to prove that the answer is to its own request. */
export const attemptShape = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });
type Attempt = z.infer<typeof attemptShape>;

export type IdentityProvider = {
  begin(): Promise<{ url: URL; attempt: Attempt }>;
  finish(query: string, attempt: Attempt): Promise<{ email: string; name?: string }>;
};

const issuerUrl = z
  .url({ protocol: /^https?$/ })
  .transform((text) => new URL(text))
  .refine((url) => url.protocol === "https:" || isLoopback(url), "Must be https, unless it is on this machine");

/** Undefined unless the operator has named an OpenID Connect issuer. */
export function openIdentityProvider(env: Env, callback: URL): IdentityProvider | undefined {
  if (!env.ONCEWARD_OIDC_ISSUER) return undefined;
  const settings = readSettings(env, {
    ONCEWARD_OIDC_ISSUER: issuerUrl,
    ONCEWARD_OIDC_CLIENT_ID: z.string(),
    ONCEWARD_OIDC_CLIENT_SECRET: z.string(),
    ONCEWARD_OIDC_TRUST_EMAILS: flag.default(false),
  });
  const { ONCEWARD_OIDC_ISSUER: issuer, ONCEWARD_OIDC_CLIENT_ID: clientId } = settings;
  const options = { timeout: 10, execute: issuer.protocol === "http:" ? [oidc.allowInsecureRequests] : [] };

  // Found on first use, so that calls are served even while the provider is down.
  let discovered: oidc.Configuration | undefined;
  const configuration = async () =>
    (discovered ??= await oidc.discovery(issuer, clientId, settings.ONCEWARD_OIDC_CLIENT_SECRET, undefined, options));

  return {
    async begin() {
      const attempt = { state: oidc.randomState(), nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() };
      const url = oidc.buildAuthorizationUrl(await configuration(), {
        redirect_uri: callback.href,
        scope: "openid email profile",
        state: attempt.state,
        nonce: attempt.nonce,
        code_challenge: await oidc.calculatePKCECodeChallenge(attempt.verifier),
        code_challenge_method: "S256",
      });
      return { url, attempt };
    },

    async finish(query, { state, nonce, verifier }) {
      const provider = await configuration();
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await oidc.authorizationCodeGrant(provider, new URL(query, callback), checks);
      const identity = tokens.claims() as oidc.IDToken;
      const claims = identity.email ? identity : await oidc.fetchUserInfo(provider, tokens.access_token, identity.sub);
      // Roles are held by address, so an address that its owner merely typed in would open someone else's doors.
      const verified = claims.email_verified ?? settings.ONCEWARD_OIDC_TRUST_EMAILS;
      if (typeof claims.email !== "string" || String(verified) !== "true") {
        throw new Problem(403, "email_not_verified", "The identity provider gave no verified email address.");
      }
      return { email: claims.email, name: claims.name?.toString() };
    },
  };
}
