import { z } from "zod";
import type { Definition } from "../definition.ts";
import { type Endpoints, trusted } from "../endpoint.ts";
import type { Tier } from "../tier.ts";

export type Listing = {
  org: string;
  connection: string;
  url: string;
  /** The draft connection that was listed. Such a listing changes nothing until a configuration is applied with it. */
  draft?: string;
  tools: { definition: Definition; proposedTier: Tier }[];
  /** Definitions that could not be read, and why. */
  setAside: { name: string; reason: string }[];
  /** Rises with the start of each listing, so that a slow one cannot overwrite a later one. */
  sequence: number;
};

/** What discovery asks of policy. */
export const listingEndpoints = {
  listAllConnections: {
    service: "policy",
    summary: "Every connection of every organisation, for the listing schedule",
    input: z.object({}),
    output:
      trusted<
        {
          org: string;
          name: string;
          kind: "mcp" | "http";
          url: string;
          enabled: boolean;
          openapi?: string;
          listEvery: string;
        }[]
      >(),
  },
  submitListing: {
    service: "policy",
    summary: "Take a complete listing, and suspend each mapping whose pinned definitions it changes or lacks",
    input: trusted<Listing>(),
    output: z.object({ suspended: z.array(z.string()) }),
    timeoutMs: 60_000,
  },
} as const satisfies Endpoints;
