import type { Endpoint } from "./endpoint.ts";
import { endpoints, type PublicEndpointName } from "./endpoint-table.ts";
import { limits } from "./limits.ts";
import { Problem } from "./problem.ts";

export type PublicEndpoint = Endpoint & { route: string; name: PublicEndpointName };

export const publicEndpoints = Object.entries(endpoints)
  .filter(([, endpoint]) => "route" in endpoint)
  .map(([name, endpoint]) => ({ ...endpoint, name }) as PublicEndpoint);

export function splitRoute(route: string): { method: string; path: string; hasBody: boolean } {
  const [method = "", path = ""] = route.split(" ");
  return { method, path, hasBody: method === "POST" || method === "PUT" };
}

/** A call that met a server's failure may still have run. Repeating it finds its operation, if there is one. */
export function outcomeNotKnown(problem: Problem): Problem {
  if (problem.status < 500 || problem.code === "outcome_not_known") return problem;
  const detail = `${problem.message.replace(/\.$/, "")}: outcome not known, repeat the same call.`;
  return new Problem(problem.status === 504 ? 504 : 503, "outcome_not_known", detail);
}

/** A whole call as it is sent: its arguments, and room for its context. */
export const maxCallBytes = limits.argumentBytes + 64 * 1024;

export const eventStreamRoute = "/v1/orgs/:org/events/stream";
