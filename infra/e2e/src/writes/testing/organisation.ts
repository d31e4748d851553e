import { randomUUID } from "node:crypto";
import { createApi } from "@onceward/client";
import { expect, vi } from "vitest";

/**
 * A new organisation with a bank of its own, and an agent that sends each call under a fresh key, as a model that
 * retries does. `edit` changes the bank's configuration before it is applied.
 */
export async function organisation(stack, server, edit = () => {}) {
  const org = `org-${randomUUID().slice(0, 8)}`;
  const bank = server.another();
  const config = bank.config(org);
  config.connections.bank.rateLimit = { perMinute: 100_000, concurrent: 100 };
  for (const tool of Object.values(config.tools)) tool.rateLimit = { perMinute: 10_000, perSubjectPerMinute: 10_000 };
  edit(config.tools, config);
  const { api } = stack;
  await api.putOrganisation({ org });
  for (const [name, connection] of Object.entries(config.connections)) {
    await api.putConnection({ org, name, connection });
    if (connection.kind === "mcp") await api.discover({ org, name });
  }
  await api.applyConfig(config);

  const doors = stack.edgeUrls.map((url) => createApi({ url, key: stack.operatorKey }));
  let calls = 0;

  function call(tool, args, { idempotencyKey = randomUUID(), subject = "c_1", verified = true, ...context } = {}) {
    const door = doors[calls++ % doors.length];
    return door.call({
      org,
      tool,
      arguments: args,
      idempotencyKey,
      context: { subject: { id: subject, verified }, ...context },
    });
  }

  /** Calls, and calls again with the subject's confirmation if that is asked for. */
  async function confirmed(tool, args, options = {}) {
    const answer = await call(tool, args, options);
    return answer.confirmation ? call(tool, args, { ...options, confirmation: answer.confirmation.token }) : answer;
  }

  const receipt = ({ operationId }) => api.getOperation({ org, id: operationId });

  /** Waits until the receipt matches, and returns it. */
  async function reaches(operation, expected) {
    await vi.waitFor(async () => expect(await receipt(operation)).toMatchObject(expected), { timeout: 45_000 });
    return receipt(operation);
  }

  return {
    org,
    bank,
    config,
    call,
    confirmed,
    receipt,
    reaches,
    refund: (args = {}, options = {}) => call("refund_order", { order_id: "o_1", amount_minor: 100, ...args }, options),
    cases: async () => (await api.listCases({ org })).items,
    operations: async () => (await api.listOperations({ org })).items,
    /** Settles by hand, against the evidence as it is now. */
    async resolve(operation, outcome) {
      const { operationId: id, evidenceVersion } = await receipt(operation);
      return api.resolveOperation({ org, id, outcome, evidenceVersion, reason: "The bank's statement shows it" });
    },
  };
}

export function withoutReadBack(tools) {
  delete tools.refund_order.write.readBack;
}

/** The bank is asked to honour `idempotency_key`, and nothing can be read back. */
export function withProviderKey(tools) {
  withoutReadBack(tools);
  delete tools.refund_order.narrow;
  Object.assign(tools.refund_order.write, { idempotencyKey: { argument: "idempotency_key" }, providerDedupes: "1h" });
}
