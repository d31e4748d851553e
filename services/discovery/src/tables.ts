import type { Bus, StoreContext } from "@onceward/runtime";
import type { Generated } from "kysely";

/** Which connection a row belongs to. */
export type Place = { org: string; connection: string };

export type Tables = {
  /** The latest complete listing. `handed_over` says that policy has taken it. */
  listings: Place & {
    sequence: string;
    url: string;
    source_digest: string;
    set_aside: string;
    handed_over: boolean;
    listed_at: Date;
  };
  /** The latest attempt that failed. It is past once a listing with a higher sequence is stored. */
  failures: Place & { sequence: string; detail: string; at: Date };
  tools: Place & { name: string; definition: string; definition_digest: string; proposal: string; changed_at: Date };
  history: Place & {
    id: Generated<string>;
    name: string;
    change: "added" | "changed" | "removed";
    definition: string | null;
    at: Generated<Date>;
  };
  schedule: Place & { every_ms: number; due_at: Date };
};

export type Discovery = StoreContext<Tables> & { bus: Bus };
