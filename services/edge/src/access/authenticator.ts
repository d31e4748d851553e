import { internalSubjects, type Principal, Problem } from "@onceward/contracts";
import type { Bus } from "@onceward/runtime";
import type { FastifyRequest } from "fastify";
import { LRUCache } from "lru-cache";
import { rethrowAsNotKnown } from "../http/forward-call.ts";
import type { CookieCredential } from "../sign-in/serve-sign-in.ts";

export type Authenticator = ReturnType<typeof createAuthenticator>;

const bearer = /^Bearer +(\S+)$/i;
const rememberMs = 10_000;
const forgetSubject = `${internalSubjects.inboxPrefix("edge")}.forget`;

function bearerOf(request: FastifyRequest): string {
  const credential = bearer.exec(request.headers.authorization ?? "")?.[1];
  if (!credential)
    throw new Problem(401, "unauthenticated", "Send a key or session token as Authorization: Bearer KEY.");
  return credential;
}

export function createAuthenticator(bus: Bus, cookieOf: CookieCredential) {
  const ask = (credential: string) => bus.request("authenticate", { credential });
  const recent = new LRUCache<string, Principal>({
    max: 10_000,
    ttl: rememberMs,
    fetchMethod: ask,
    ignoreFetchAbort: true,
  });

  bus.subscribe(forgetSubject, async () => recent.clear());

  return {
    /** A decision checks the key behind a session but not the session itself, so every replica must hear of its end. */
    async forgetRecent(): Promise<void> {
      recent.clear();
      bus.publish(forgetSubject, new Uint8Array());
      await bus.flush();
    },

    /** Whom the request's credential stands for at this moment. */
    now(request: FastifyRequest): Promise<Principal> {
      const cookie = request.headers.authorization === undefined ? cookieOf(request) : undefined;
      return ask(cookie ?? bearerOf(request));
    },

    /** May be a few seconds old. That is safe for calls alone, because each decision checks the key again. */
    async forCall(request: FastifyRequest): Promise<Principal> {
      const credential = bearerOf(request);
      const principal = recent.get(credential) ?? (await recent.forceFetch(credential).catch(rethrowAsNotKnown));
      if (principal.expiresAt && Date.parse(principal.expiresAt) <= Date.now()) {
        throw new Problem(401, "unauthenticated", "The credential has expired.");
      }
      return principal;
    },
  };
}
