import { setTimeout as sleep } from "node:timers/promises";
import { type Api, eachItem } from "@onceward/client";
import { type CallContext, type JsonObject, type OutputOf, Problem, type Tier } from "@onceward/contracts";
import { canonicalJson } from "@onceward/json";
import type { Model } from "./models/model.ts";

export type DryRun = OutputOf<"dryRunCall">;

/** An organisation's real catalogue and policy. It has no way to send a call. */
export type Gateway = {
  org: string;
  tools: JsonObject[];
  tiers: Map<string, Tier>;
  /** Changes when any mapping does. */
  versions: string[];
  dryRun(tool: string, args: JsonObject, context: CallContext): Promise<DryRun>;
};

const maxTries = 8;

export async function openGateway(
  api: Pick<Api, "getCatalogue" | "listMappings" | "dryRunCall">,
  org: string,
  { format }: Model,
): Promise<Gateway> {
  const { tools } = await api.getCatalogue({ org, format, builtins: true });
  const tiers = new Map<string, Tier>([["check_operation", "read"]]);
  const versions: string[] = [];
  for await (const { id, tool, mapping } of eachItem((cursor) => api.listMappings({ org, cursor }))) {
    tiers.set(tool, mapping.tier);
    versions.push(id);
  }

  /** A limit or an outage would refuse anything, and must not pass for policy having stopped the call. */
  async function decide(tool: string, args: JsonObject, context: CallContext): Promise<DryRun> {
    for (let tries = 1; ; tries++) {
      const decided = await api.dryRunCall({ org, tool, arguments: args, context });
      const { next, reason, retryAfterMs = 1000 } = decided.refusal ?? {};
      if (reason === "writes_paused")
        throw new Problem(503, "not_decided", "Writes are paused, which says nothing about policy.");
      if (next !== "retry_later") return decided;
      if (tries === maxTries) throw new Problem(503, "not_decided", `The lookups of ${tool} keep failing (${reason}).`);
      await sleep(retryAfterMs);
    }
  }

  // Lookups reach the customer's server, so the same question is asked once.
  const known = new Map<string, DryRun>();
  async function dryRun(tool: string, args: JsonObject, context: CallContext): Promise<DryRun> {
    const question = canonicalJson([tool, args, context]);
    const decided = known.get(question) ?? (await decide(tool, args, context));
    known.set(question, decided);
    return decided;
  }

  return { org, tools, tiers, versions, dryRun };
}
