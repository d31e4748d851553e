import { fastify } from "fastify";
import { expect, test } from "vitest";
import { serveSignIn } from "./serve-sign-in.ts";

function serve(site: string, env = {}) {
  const server = fastify();
  const bus = { request: async () => ({ token: "owc_1", expiresAt: "2100-01-01T00:00:00Z" }) };
  serveSignIn(server, { env, bus }, new URL(site));
  return server;
}

test.for(["https://onceward.example", "http://onceward.example", "https://localhost"])(
  "at %s the cookie needs TLS, and belongs to that host alone",
  async (site) => {
    const { cookies } = await serve(site).inject("/auth/link?token=owl_1");
    expect(cookies).toMatchObject([{ name: "__Host-onceward-sign-in", secure: true, httpOnly: true, path: "/" }]);
  },
);

test("an identity provider on another machine must use TLS", () => {
  const env = { ONCEWARD_OIDC_ISSUER: "http://id.example", ONCEWARD_OIDC_CLIENT_ID: "onceward" };
  expect(() => serve("https://onceward.example", env)).toThrow(/ISSUER: Must be https.*\n.*CLIENT_SECRET is not set/);
});
