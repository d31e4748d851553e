import { z } from "zod";
import { alert, alertDelivery, alertDestination, type SealedAlertDestination } from "../alert.ts";
import type { SealedSecret, SecretBinding } from "../credential.ts";
import { duration } from "../duration.ts";
import { type Endpoints, pageOf, paging, staff, trusted } from "../endpoint.ts";
import { jsonObject } from "../json.ts";
import { id, orgName, timestamp } from "../names.ts";

type SealedSecrets = Record<string, SealedSecret>;

const organisation = z.strictObject({ org: orgName });
const destinationOrNone = z.object({ destination: alertDestination.optional() });
const ageingThresholds = {
  input: z.object({}),
  output: z.array(z.object({ org: z.string(), afterMs: z.number() })),
  timeoutMs: 5000,
};
const outboxLag = z.object({
  service: z.string(),
  oldestMs: z.number().optional().describe("Missing if it did not answer"),
});

/** Alerts, and the health of the work that goes on in the background. */
export const alertEndpoints = {
  setAlertDestination: {
    service: "policy",
    route: "PUT /v1/orgs/:org/alert-destination",
    roles: ["administrator"],
    summary: "Say where alerts go, and how old a case may get before it raises one",
    input: organisation.extend({
      url: z
        .url({ protocol: /^https?$/ })
        .max(2048)
        .optional()
        .describe("Left out, the URL and its signing secret stay as they are"),
      ageingAfter: duration.optional(),
    }),
    output: z.object({
      destination: alertDestination,
      signingSecret: z.string().optional().describe("New with each URL, and shown only here"),
    }),
  },
  getAlertDestination: {
    service: "policy",
    route: "GET /v1/orgs/:org/alert-destination",
    roles: staff,
    summary: "Where alerts go",
    input: organisation,
    output: destinationOrNone,
  },
  removeAlertDestination: {
    service: "policy",
    route: "DELETE /v1/orgs/:org/alert-destination",
    roles: ["administrator"],
    summary: "Stop sending alerts. They are still listed",
    input: organisation,
    output: z.object({ removed: z.boolean() }),
  },
  listAlerts: {
    service: "reconciler",
    route: "GET /v1/orgs/:org/alerts",
    roles: staff,
    summary: "The alerts of the last 30 days, newest first",
    input: organisation.extend(paging),
    output: pageOf(alert),
  },
  testAlertDestination: {
    service: "reconciler",
    route: "POST /v1/orgs/:org/alert-destination/test",
    roles: ["administrator"],
    summary: "Send a test message to the destination",
    input: organisation,
    output: alertDelivery,
    timeoutMs: 25_000,
  },
  getReconcilerHealth: {
    service: "reconciler",
    route: "GET /v1/orgs/:org/reconciler",
    roles: staff,
    summary: "The reconciler's heartbeat, its backlog of checks, and how far the trail is behind",
    input: organisation,
    output: z.object({
      healthy: z.boolean().describe("Whether a sweep finished, and every outbox was clear, within the last minute"),
      heartbeatAt: timestamp.optional().describe("When a sweep of the ledger last finished"),
      checksDue: z.int(),
      longestDueMs: z.number(),
      outboxes: z.array(outboxLag),
    }),
  },

  sendAlert: {
    service: "invoker",
    summary: "Sign a message and post it to the organisation's destination, once",
    input: z.object({ org: orgName, id, message: jsonObject }),
    output: alertDelivery,
    timeoutMs: 20_000,
  },
  getAgeingThresholds: {
    service: "invoker",
    summary: "Policy's ageing thresholds, for the reconciler, which may not ask policy itself",
    ...ageingThresholds,
  },
  getOutboxLags: {
    service: "invoker",
    summary: "The age of the oldest event in the invoker's outbox, and in policy's",
    input: z.object({}),
    output: z.array(outboxLag),
    timeoutMs: 4000,
  },
  getSealedAlertDestination: {
    service: "policy",
    summary: "Where an organisation's alerts go, if anywhere",
    input: organisation,
    output: trusted<{ destination?: SealedAlertDestination }>(),
    timeoutMs: 5000,
  },
  listSealedAlerts: {
    service: "policy",
    summary: "The secrets of up to 100 destinations, by organisation, for a change of master key",
    input: z.object({ after: z.string().optional() }),
    output: trusted<{ id: string; binding: SecretBinding; secrets: SealedSecrets }[]>(),
  },
  replaceSealedAlerts: {
    service: "policy",
    summary: "Store a destination's secrets under a new master key, unless they were changed meanwhile",
    input: trusted<{ id: string; previous: SealedSecrets; secrets: SealedSecrets }>(),
    output: z.object({}),
  },
  listAgeingThresholds: {
    service: "policy",
    summary: "How old a case may get, in each organisation that has changed the default",
    ...ageingThresholds,
  },
  getPolicyOutboxLag: {
    service: "policy",
    summary: "The age of the oldest event in policy's outbox",
    input: z.object({}),
    output: z.object({ oldestMs: z.number() }),
    timeoutMs: 2000,
  },
} as const satisfies Endpoints;
