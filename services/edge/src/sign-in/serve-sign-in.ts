import { fastifyCookie } from "@fastify/cookie";
import { Problem } from "@onceward/contracts";
import type { ServiceContext } from "@onceward/runtime";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { defineCookie, requireOwnPage } from "./cookies.ts";
import { attemptShape, type IdentityProvider, openIdentityProvider } from "./identity-provider.ts";

/** The credential in a request's sign-in cookie. Throws if another site's page is trying to use it. */
export type CookieCredential = (request: FastifyRequest) => string | undefined;

type Step = (request: FastifyRequest, reply: FastifyReply) => Promise<string>;

const attemptLifetimeMs = 10 * 60_000;
const explainedFailures = new Set(["link_expired", "no_role", "email_not_verified", "attempt_expired", "not_set_up"]);

// Browsers read `//host` and `/\host` as another site, and drop tabs and line breaks before they look.
const ownPath = z
  .string()
  .max(2000)
  .regex(/^\/(?![/\\])[!-~]*$/)
  .catch("/");
const query = z.object({ token: z.string().catch(""), returnTo: ownPath });
const savedAttempt = attemptShape.extend({ returnTo: ownPath });

/** `site` is Onceward's address as browsers see it. */
export function serveSignIn(server: FastifyInstance, { env, bus, log }: ServiceContext, site: URL): CookieCredential {
  // Without its hook, so that a call with a key pays nothing for it.
  server.register(fastifyCookie, { hook: false });
  const provider = openIdentityProvider(env, new URL("/auth/callback", site));
  const signedIn = defineCookie(site, "sign-in", "strict");
  // This one has to come back with the provider's redirect.
  const attempting = defineCookie(site, "attempt", "lax");

  /** A page that a browser passes through. Whatever goes wrong, it ends up on a page that can explain it. */
  function redirecting(path: string, step: Step): void {
    server.get(path, { exposeHeadRoute: false }, async (request, reply) => {
      const destination = await step(request, reply).catch((err) => {
        const explained = err instanceof Problem && explainedFailures.has(err.code);
        if (!explained) log.warn({ err }, "a sign-in failed");
        return `/sign-in?error=${explained ? err.code : "failed"}`;
      });
      return reply
        .headers({ "cache-control": "no-store", "referrer-policy": "no-referrer" })
        .redirect(destination, 303);
    });
  }

  function requireProvider(): IdentityProvider {
    if (!provider) throw new Problem(404, "not_set_up", "No identity provider is set up.");
    return provider;
  }

  server.get("/auth/methods", async () => ({ oidc: provider !== undefined }));

  redirecting("/auth/link", async (request, reply) => {
    const { token: link, returnTo } = query.parse(request.query);
    const { token, expiresAt } = await bus.request("signInWithLink", { token: link });
    signedIn.write(reply, token, new Date(expiresAt));
    return returnTo;
  });

  redirecting("/auth/sign-in", async (request, reply) => {
    const { url, attempt } = await requireProvider().begin();
    const saved = JSON.stringify({ ...attempt, returnTo: query.parse(request.query).returnTo });
    attempting.write(reply, saved, new Date(Date.now() + attemptLifetimeMs));
    return url.href;
  });

  redirecting("/auth/callback", async (request, reply) => {
    const saved = attempting.read(request);
    if (!saved) throw new Problem(400, "attempt_expired", "The sign-in took too long, or began in another browser.");
    attempting.clear(reply);
    const { returnTo, ...attempt } = savedAttempt.parse(JSON.parse(saved));
    const person = await requireProvider().finish(new URL(request.url, site).search, attempt);
    const { token, expiresAt } = await bus.request("signInPerson", person);
    signedIn.write(reply, token, new Date(expiresAt));
    return returnTo;
  });

  server.post("/auth/sign-out", async (request, reply) => {
    requireOwnPage(site, request);
    const token = signedIn.read(request);
    if (token) await bus.request("signOut", { token });
    signedIn.clear(reply);
    return {};
  });

  return (request) => {
    const token = signedIn.read(request);
    if (token) requireOwnPage(site, request);
    return token;
  };
}
