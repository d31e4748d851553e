import { z } from "zod";
import { actor } from "../actor.ts";
import { type Endpoints, flag, pageOf, paging, staff } from "../endpoint.ts";
import { id, orgName, text, timestamp } from "../names.ts";
import { tier } from "../tier.ts";
import { checkpoint, trailEntry, trailRow, verification } from "../trail.ts";

const investigators = ["administrator", "auditor", "on_call"] as const;
const auditors = ["administrator", "auditor"] as const;

const inOrg = z.strictObject({ org: orgName });
const walk = inOrg.extend({ cursor: z.string().max(8192).optional() });
const period = {
  from: timestamp.optional().describe("At or after this time"),
  to: timestamp.optional().describe("Before this time"),
};

export const minRetentionDays = 30;
const retentionDays = z.int().min(minRetentionDays).max(36_500).nullable().describe("Null keeps rows for ever");

const spread = z.object({ p50: z.number(), p95: z.number(), p99: z.number() }).describe("Accurate to within 10%");
const callStatistics = z.object({
  calls: z.int(),
  outcomes: z.record(z.string(), z.int()).describe("By the state that the agent was told"),
  refusals: z.record(z.string(), z.int()).describe("Calls that were not attempted, by reason"),
  trimmed: z.int(),
  duplicates: z.int(),
  durationMs: spread.optional().describe("Of the calls that were attempted"),
  bytes: spread.optional(),
});
export type CallStatistics = z.infer<typeof callStatistics>;

export const auditEndpoints = {
  searchTrail: {
    service: "audit",
    route: "GET /v1/orgs/:org/audit",
    roles: investigators,
    summary: "Search the trail, newest first. A page may be short or empty and still have a `nextCursor`",
    input: inOrg.extend({
      person: text(256).optional().describe("An email address"),
      actor: text(256).optional().describe("The id or name of a key, or of any other actor"),
      tool: text(256).optional(),
      connection: text(256).optional(),
      subject: text(256).optional(),
      operationId: id.optional(),
      type: text(128).optional().describe("Such as `mapping.confirmed`, or `mapping` for all of that kind"),
      changesOnly: flag.optional().describe("Leave out the agent's calls"),
      ...period,
      ...paging,
    }),
    output: pageOf(trailRow),
  },
  explainCall: {
    service: "audit",
    route: "GET /v1/orgs/:org/audit/why/:id",
    roles: investigators,
    summary: "Why could the agent do this? Takes the id of an operation, or of a call's row in the trail",
    input: inOrg.extend({ id }),
    output: z.object({
      summary: z.string(),
      call: trailRow,
      mapping: z
        .object({
          versionId: id,
          version: z.int(),
          tier,
          proposedTier: tier.optional(),
          confirmedBy: actor,
          confirmedAt: timestamp,
          seq: z.int(),
        })
        .optional()
        .describe("Absent when the call was refused before a mapping applied"),
      keyCreated: trailRow.optional().describe("Who made the caller's key"),
      decisions: z.array(trailRow).describe("What staff decided about the operation, oldest first"),
    }),
  },
  getToolStatistics: {
    service: "audit",
    route: "GET /v1/orgs/:org/statistics",
    roles: staff,
    summary: "Calls over time and by tool. The period defaults to the last 24 hours",
    input: inOrg.extend({ tool: text(256).optional(), ...period }),
    output: z.object({
      from: timestamp,
      to: timestamp,
      stepMs: z.int(),
      total: callStatistics,
      series: z.array(callStatistics.extend({ at: timestamp })).describe("One point for each step, quiet ones too"),
      tools: z
        .array(callStatistics.extend({ tool: z.string(), lastUsedAt: timestamp }))
        .describe("Every tool ever called, busiest first. Names that no mapping has count as `(unknown)`"),
    }),
  },
  verifyTrail: {
    service: "audit",
    route: "GET /v1/orgs/:org/audit/verification",
    roles: auditors,
    summary: "Verify the trail. A long one takes several requests: pass `nextCursor` until there is none",
    input: walk,
    output: verification.extend({ of: z.int().describe("The trail's length"), nextCursor: z.string().optional() }),
    timeoutMs: 60_000,
  },
  exportTrail: {
    service: "audit",
    route: "GET /v1/orgs/:org/audit/export",
    roles: auditors,
    summary: "The whole trail, oldest first, with all that it takes to verify it elsewhere",
    input: walk,
    output: pageOf(trailEntry),
    timeoutMs: 60_000,
  },
  getCheckpoint: {
    service: "audit",
    route: "GET /v1/orgs/:org/audit/checkpoint",
    roles: auditors,
    summary: "A signed checkpoint of the trail as it is now, to keep somewhere else",
    input: inOrg,
    output: checkpoint,
  },
  getTrailKeys: {
    service: "audit",
    route: "GET /v1/audit/keys",
    roles: auditors,
    summary: "The public keys that verify the trail's signatures. The first is the one in use",
    input: z.strictObject({}),
    output: z.object({ items: z.array(z.object({ id: z.string(), pem: z.string() })) }),
  },
  getRetention: {
    service: "audit",
    route: "GET /v1/orgs/:org/audit/retention",
    roles: auditors,
    summary: "How long the trail keeps a row",
    input: inOrg,
    output: z.object({ days: retentionDays }),
  },
  setRetention: {
    service: "audit",
    route: "PUT /v1/orgs/:org/audit/retention",
    roles: ["administrator"],
    summary: "Remove rows after so many days. Those of unresolved operations stay",
    input: inOrg.extend({ days: retentionDays }),
    output: z.object({ days: retentionDays }),
  },
} as const satisfies Endpoints;
