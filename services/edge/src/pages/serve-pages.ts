import { fileURLToPath } from "node:url";
import helmet from "@fastify/helmet";
import staticFiles from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { serveReference } from "./serve-reference.ts";

// In the bundle this code is in dist/chunks.
const consoleFolder = fileURLToPath(new URL("../console/", import.meta.url));

/** What people open in a browser. Nothing inline runs, nothing loads from elsewhere, and nobody may frame it. */
export async function servePages(server: FastifyInstance): Promise<void> {
  await server.register(helmet, {
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'self'"],
        imgSrc: ["'self'", "data:"],
        objectSrc: ["'none'"],
        baseUri: ["'none'"],
        formAction: ["'self'"],
        frameAncestors: ["'none'"],
      },
    },
    frameguard: { action: "deny" },
  });
  server.get("/", (_request, reply) => reply.redirect("/console/"));
  server.get("/console", (_request, reply) => reply.redirect("/console/"));
  server.get("/sign-in", (request, reply) => reply.redirect(`/console${request.url}`));
  serveReference(server);
  await serveConsole(server);
}

async function serveConsole(server: FastifyInstance): Promise<void> {
  await server.register(staticFiles, { root: consoleFolder, serve: false, dotfiles: "ignore" });
  server.get<{ Params: { "*": string } }>("/console/*", ({ params: { "*": path } }, reply) => {
    // Each asset's name holds a hash of its content.
    if (path.startsWith("assets/")) return reply.sendFile(path, { maxAge: "365d", immutable: true });
    // Any path but a file at the top is one of the console's own pages.
    return reply.sendFile(/^[\w-]+\.\w+$/.test(path) ? path : "index.html");
  });
}
