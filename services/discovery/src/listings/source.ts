import { type Connection, type Definition, type Json, Problem, type Proposal } from "@onceward/contracts";
import type { Bus } from "@onceward/runtime";
import { type SetAside, vetMcpTools } from "../definitions/vet-definitions.ts";
import { importOpenApi } from "../openapi/import-openapi.ts";
import { proposeMappings } from "../proposals/propose-mappings.ts";
import type { Place } from "../tables.ts";

/** A connection's tools as they arrived. Only a complete listing ever becomes one. */
export type Source = { url: string } & ({ kind: "mcp"; tools: Json[] } | { kind: "openapi"; document: string });

export type Proposed = { tools: { definition: Definition; proposal: Proposal }[]; setAside: SetAside[] };

type Listable = Pick<Connection, "kind" | "openapi">;

/** Whether the invoker can fetch its tools. An OpenAPI file is on the administrator's machine. */
export const isFetched = ({ kind, openapi = "" }: Listable) => kind === "mcp" || /^https?:\/\//i.test(openapi);

export function fetchSource(bus: Bus, { org, connection }: Place, draft?: string): Promise<Source> {
  return bus.request("fetchListing", { org, name: connection, draft });
}

/** The source of a connection that nothing is fetched for. Undefined if it has a file, and that was not sent. */
export function givenSource({ url, openapi }: Connection, document: string | undefined): Source | undefined {
  // All of its requests are hand-written.
  if (openapi === undefined) return { url, kind: "mcp", tools: [] };
  return document === undefined ? undefined : { url, kind: "openapi", document };
}

export function refuseStrayDocument(config: Connection, document: string | undefined): void {
  if (document === undefined || (!isFetched(config) && config.openapi !== undefined)) return;
  throw Problem.invalid([{ path: ["document"], message: "Only a connection whose `openapi` is a file takes one" }]);
}

export async function readSource(source: Source): Promise<Proposed> {
  const { definitions, setAside } = await (source.kind === "mcp"
    ? vetMcpTools(source.tools)
    : importOpenApi(source.document));
  return { tools: await proposeMappings(definitions), setAside };
}
