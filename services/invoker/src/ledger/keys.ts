import { hash } from "node:crypto";

const digest = (...parts: unknown[]) => hash("sha256", JSON.stringify(parts), "base64url");

/** The ledger finds things by digest: a fixed size, and nothing personal to erase. */
export const keys = {
  idempotency: (org: string, key: string) => digest("idempotency", org, key),
  confirmation: (org: string, confirmationId: string) => digest("confirmation", org, confirmationId),
  repeat: (operationId: string) => digest("repeat", operationId),
  reference: (org: string, connection: string, reference: string) => digest("reference", org, connection, reference),
  owner: (org: string, owner: string) => digest("owner", org, owner),
  resource: (org: string, connection: string, ...resource: string[]) =>
    digest("resource", org, connection, ...resource),
  bucket: (org: string, cap: string, owner?: string) => digest("bucket", org, cap, owner),
};
