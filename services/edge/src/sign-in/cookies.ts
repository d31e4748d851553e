import { Problem } from "@onceward/contracts";
import type { FastifyReply, FastifyRequest } from "fastify";

export type Cookie = ReturnType<typeof defineCookie>;

export const isLoopback = ({ hostname }: URL) => ["127.0.0.1", "localhost", "[::1]"].includes(hostname);

/** A cookie that no script can read, and that travels without TLS only on this machine. */
export function defineCookie(site: URL, purpose: string, sameSite: "strict" | "lax") {
  const secure = site.protocol === "https:" || !isLoopback(site);
  // The prefix keeps a sibling domain from setting it. Browsers ignore ports, so each local stack needs its own name.
  const name = secure ? `__Host-onceward-${purpose}` : `onceward-${purpose}-${site.port}`;
  const write = (reply: FastifyReply, value: string, expires: Date) =>
    void reply.header(
      "set-cookie",
      reply.server.serializeCookie(name, value, { path: "/", httpOnly: true, secure, sameSite, expires }),
    );

  return {
    read: ({ server, headers }: FastifyRequest): string | undefined => server.parseCookie(headers.cookie ?? "")[name],
    write,
    clear: (reply: FastifyReply) => write(reply, "", new Date(0)),
  };
}

/** A browser sends its cookie whichever page asks. It also says which page that was, in headers that no page can set. */
export function requireOwnPage(site: URL, { method, headers }: FastifyRequest): void {
  if (method === "GET" || method === "HEAD") return;
  const relation = headers["sec-fetch-site"];
  if (relation === undefined ? headers.origin === site.origin : relation === "same-origin") return;
  throw new Problem(403, "cross_site_request", "A change made with a sign-in cookie must come from Onceward's pages.");
}
