import { z } from "zod";
import type { Role, ServiceName } from "./actor.ts";
import { limits } from "./limits.ts";

/**
 * One request that a service answers. NATS subjects, handler types, HTTP routes, OpenAPI and the client all derive
 * from it. Over HTTP the input is the path's parameters merged with the query (GET, DELETE) or with the body.
 */
export type Endpoint = {
  service: Exclude<ServiceName, "edge">;
  summary: string;
  input: z.ZodType;
  output: z.ZodType;
  /** How long the caller waits. Defaults to 15 s. */
  timeoutMs?: number;
} & (
  | {
      route: `${"GET" | "POST" | "PUT" | "DELETE"} /${string}`;
      /** Who may call it in the route's organisation, besides the operator. `anyone` needs no credential. */
      roles: readonly Role[] | "anyone";
    }
  /** Without a route, only other services can reach it. */
  | { route?: never; roles?: never }
);

export type Endpoints = Record<string, Endpoint>;

/** Everyone who works for an organisation, as opposed to its agent platform. */
export const staff = ["administrator", "on_call", "approver", "auditor"] as const;

/** The type of a message between two services, which was built from input that has been checked already. */
export const trusted = <T>() => z.custom<T>();

export const paging = {
  cursor: z.string().max(512).optional(),
  limit: z.coerce.number<number | string>().int().min(1).max(limits.pageItems).default(100),
};

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), nextCursor: z.string().optional() });

/** A boolean that may have been written in a query string. */
export const flag = z.union([z.boolean(), z.stringbool()]);
