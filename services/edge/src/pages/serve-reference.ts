import { createHash } from "node:crypto";
import { asyncApiDocument, openApiDocument } from "@onceward/contracts";
import type { FastifyInstance } from "fastify";
import { referencePage, referenceStyle } from "./reference-page.ts";

const styleHash = createHash("sha256").update(referenceStyle).digest("base64");
const pagePolicy = `default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; frame-ancestors 'none'`;

/** Each document is generated when it is first asked for. */
export function serveReference(server: FastifyInstance): void {
  function serve(path: string, type: string, generate: () => string): void {
    let text: string | undefined;
    server.get(path, (_request, reply) => {
      text ??= generate();
      return reply.type(`${type}; charset=utf-8`).header("content-security-policy", pagePolicy).send(text);
    });
  }
  serve("/docs", "text/html", referencePage);
  serve("/openapi.json", "application/json", () => JSON.stringify(openApiDocument()));
  serve("/asyncapi.json", "application/json", () => JSON.stringify(asyncApiDocument()));
}
