import { z } from "zod";
import { actor } from "./actor.ts";
import { writeState } from "./call.ts";
import { id, timestamp } from "./names.ts";
import { tier } from "./tier.ts";

/** Why a case needs a person. */
export const escalation = z.enum(["no_read_back", "resends_exhausted", "needs_decision", "overdue"]);
export type Escalation = z.infer<typeof escalation>;

export const caseSummary = z.object({
  operationId: id,
  tool: z.string(),
  connection: z.string(),
  tier,
  subject: z.string().optional().describe("Forgotten when the case closes; the receipt still has it"),
  state: writeState,
  cause: z.string().describe("The operation's reason, or else its state"),
  evidenceVersion: z.int(),
  openedAt: timestamp,
  closedAt: timestamp.optional(),
  ageMs: z.number(),
  owner: z.string().optional(),
  checks: z.int(),
  lastCheckAt: timestamp.optional(),
  nextCheckAt: timestamp.optional(),
  escalation: z.object({ reason: escalation, at: timestamp }).optional(),
});
export type CaseSummary = z.infer<typeof caseSummary>;

export const caseDetail = caseSummary.extend({
  notes: z.array(z.object({ id, at: timestamp, by: actor, text: z.string() })).describe("Oldest first"),
});
export type CaseDetail = z.infer<typeof caseDetail>;

export const importLimits = { rows: 10_000, characters: 16_000_000 };

export const importedRow = z.object({
  row: z.int().describe("As a spreadsheet numbers it"),
  operationId: z.string().optional(),
  outcome: z.enum(["applied", "not_applied"]).optional(),
  evidence: z.string().optional(),
  result: z.enum([
    "resolved",
    "would_resolve",
    "unanswered",
    "repeated",
    "already_settled",
    "contradicts",
    "evidence_changed",
    "refused",
    "invalid",
    "try_again",
  ]),
  detail: z.string().optional(),
});
export type ImportedRow = z.infer<typeof importedRow>;

/** The results that leave something for the importer to do. */
export const importProblems: readonly ImportedRow["result"][] = [
  "contradicts",
  "evidence_changed",
  "refused",
  "invalid",
  "try_again",
];
