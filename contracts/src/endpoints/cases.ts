import { z } from "zod";
import { caseDetail, caseSummary, importedRow, importLimits } from "../case.ts";
import { type Endpoints, flag, pageOf, paging, staff } from "../endpoint.ts";
import { limits } from "../limits.ts";
import { connectionName, id, orgName, text, timestamp } from "../names.ts";
import { alertEndpoints } from "./alerts.ts";

const responders = ["on_call", "administrator"] as const;
const oneCase = z.strictObject({ org: orgName, id });
const bulkTimeoutMs = 150_000;

const caseFilter = z.strictObject({
  org: orgName,
  connection: connectionName.optional(),
  tool: text(256).optional(),
  cause: text(256).optional(),
  owner: text(256).optional(),
  owned: flag.optional(),
  escalated: flag.optional(),
});
export type CaseFilter = z.infer<typeof caseFilter>;

const current = z.boolean().describe("False when the ledger did not answer, so that the newest changes may be missing");

export const caseEndpoints = {
  ...alertEndpoints,
  listCases: {
    service: "reconciler",
    route: "GET /v1/orgs/:org/cases",
    roles: staff,
    summary: "The open queue, oldest first",
    input: caseFilter.extend(paging),
    output: pageOf(caseSummary).extend({ current }),
  },
  countCases: {
    service: "reconciler",
    route: "GET /v1/orgs/:org/case-counts",
    roles: staff,
    summary: "How many cases are open, by connection and cause, with the oldest group first",
    input: caseFilter,
    output: z.object({
      open: z.int(),
      groups: z.array(
        z.object({
          connection: z.string(),
          cause: z.string(),
          open: z.int(),
          escalated: z.int(),
          unowned: z.int(),
          oldestOpenedAt: timestamp,
        }),
      ),
      current,
    }),
  },
  getCase: {
    service: "reconciler",
    route: "GET /v1/orgs/:org/cases/:id",
    roles: staff,
    summary: "The case of an operation, open or closed, with its notes",
    input: oneCase,
    output: caseDetail,
  },
  assignCase: {
    service: "reconciler",
    route: "POST /v1/orgs/:org/cases/:id/assign",
    roles: responders,
    summary: "Give a case an owner",
    input: oneCase.extend({ owner: text(256).nullable().optional().describe("You, if left out; nobody, if null") }),
    output: caseDetail,
  },
  addCaseNote: {
    service: "reconciler",
    route: "POST /v1/orgs/:org/cases/:id/notes",
    roles: responders,
    summary: "Add a note to a case",
    input: oneCase.extend({ text: text(2000) }),
    output: caseDetail,
  },
  recheckCases: {
    service: "reconciler",
    route: "POST /v1/orgs/:org/cases/recheck",
    roles: responders,
    summary: "Check the matching open cases again, as fast as their connections' limits allow",
    input: caseFilter.extend({ ids: z.array(id).min(1).max(limits.pageItems).optional() }),
    output: z.object({ scheduled: z.int() }),
  },
  exportCases: {
    service: "reconciler",
    route: "POST /v1/orgs/:org/cases/export",
    roles: responders,
    summary: "The matching open cases as CSV, for the customer to answer. Append later pages to the first",
    input: caseFilter.extend({ cursor: paging.cursor }),
    output: z.object({ csv: z.string(), rows: z.int(), nextCursor: z.string().optional() }),
    timeoutMs: bulkTimeoutMs,
  },
  importCaseAnswers: {
    service: "reconciler",
    route: "POST /v1/orgs/:org/cases/import",
    roles: responders,
    summary: "Resolve cases from an export that the customer has filled in. Each row stands alone",
    input: z.strictObject({
      org: orgName,
      csv: z.string().max(importLimits.characters),
      dryRun: z.boolean().default(true).describe("Nothing is resolved unless this is false"),
    }),
    output: z.object({ dryRun: z.boolean(), rows: z.array(importedRow) }),
    timeoutMs: bulkTimeoutMs,
  },
} as const satisfies Endpoints;
