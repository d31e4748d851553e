import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

const client = { client_id: "onceward", client_secret: "a secret that only this test knows" };

/**
 * A real OpenID Connect provider on loopback. Its login page takes anyone at their word: `?as=ada@example.com`.
 * An address that starts with `unverified` is reported as such.
 */
export async function startIdentityProvider(site: string) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  // Another name than the site's, so that a browser takes the two for different sites.
  const issuer = `http://localhost:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [`${site}/auth/callback`] }],
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    cookies: { keys: [client.client_secret] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, email) => ({
      accountId: email,
      claims: () => ({ sub: email, email, email_verified: !email.startsWith("unverified"), name: "Test Account" }),
    }),
  });

  const answer = provider.callback();
  server.on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    if (!pathname.startsWith("/interaction/")) return answer(request, response);
    const accountId = searchParams.get("as");
    if (!accountId) return response.setHeader("content-type", "text/html").end("<form><input name=as></form>");
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });

  return {
    env: {
      ONCEWARD_OIDC_ISSUER: issuer,
      ONCEWARD_OIDC_CLIENT_ID: client.client_id,
      ONCEWARD_OIDC_CLIENT_SECRET: client.client_secret,
    },
    close: () => server.close().closeAllConnections(),
  };
}
