import { longestDelayMs, longestPauseMs, timeoutMs } from "./tools.ts";

export const org = "chaos";

const text = { type: "string" };
const unlimited = 1_000_000;
const fields = { action: "args.action", note: "args.note", reference: "operation.id", customer: "subject.id" };

const common = {
  tier: "low",
  input: {
    type: "object",
    properties: { action: text, account: text, note: text },
    required: ["action", "account", "note"],
  },
  owns: 'args.account.startsWith(subject.id + "/")',
  timeout: `${timeoutMs}ms`,
  rateLimit: { perMinute: unlimited, perSubjectPerMinute: unlimited },
  output: { fields: ["status"] },
};
const identity = { identity: ["action"], resource: "args.account" };

const verdicts = {
  success: 'result.status == "done"',
  failure: [{ when: 'error.text.contains("declined")', reason: "declined" }],
};

const readBack = (step: string) => ({
  connection: "bank",
  remote: "find",
  arguments: { reference: "operation.id", step: `"${step}"` },
  applied: 'result.status == "done"',
  failed: 'result.status == "declined"',
  pending: 'result.status == "accepted"',
  absent: 'result.status == "absent"',
  // What an honest administrator would write: as long as a frozen sender and a slow provider can hold a request.
  absentIsFinalAfter: `${longestPauseMs + longestDelayMs}ms`,
});

const mcpTool = (remote: string, proof: object) => ({
  ...common,
  connection: "bank",
  remote,
  arguments: fields,
  write: { ...identity, ...verdicts, ...proof },
});

const httpTool = (step: string, proof: object) => ({
  ...common,
  connection: "payments",
  request: { method: "POST", path: `/${step}`, json: fields },
  write: { ...identity, ...verdicts, ...proof },
});

const cardStep = (name: string, extra = {}) => ({
  name,
  remote: name,
  arguments: { ...fields, ...extra },
  ...verdicts,
  keep: ["receipt"],
  readBack: { ...readBack(name), data: "result" },
});

/** What `onceward apply` is given. */
export function configuration(providerUrl: string) {
  const connection = { enabled: true, rateLimit: { perMinute: unlimited, concurrent: 500 } };
  return {
    org,
    connections: {
      bank: { ...connection, kind: "mcp", url: `${providerUrl}/mcp` },
      payments: { ...connection, kind: "http", url: providerUrl },
    },
    tools: {
      refund: mcpTool("refund", { readBack: readBack("refund") }),
      payout: { ...mcpTool("payout", { readBack: readBack("payout") }), tier: "high" },
      notify: mcpTool("notify", {}),
      charge: httpTool("charge", { idempotencyKey: { header: "Idempotency-Key" }, providerDedupes: "24h" }),
      transfer: httpTool("transfer", { readBack: readBack("transfer") }),
      replace_card: {
        ...common,
        connection: "bank",
        write: {
          ...identity,
          steps: [cardStep("block"), cardStep("issue"), cardStep("post", { card: "steps.issue.receipt" })],
        },
      },
    },
  };
}
