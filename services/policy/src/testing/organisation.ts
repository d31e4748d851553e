import { connection, mapping } from "@onceward/contracts";
import { plan } from "../configuration/plan.ts";
import { decide } from "../decisions/decide.ts";
import { identityRuleOf, indexByTarget } from "../decisions/identity-rule.ts";
import { toKnownListing } from "../drift/listings.ts";
import { emptySnapshot } from "../snapshot/snapshot.ts";

const actor = { kind: "key", id: "k_1", name: "test" } as const;
const text = { type: "string" };
const tool = (name, properties, required, more = {}) => ({
  name,
  inputSchema: { type: "object", properties, required },
  ...more,
});

export const definitions = [
  tool("orders.list", { customer_id: text }, ["customer_id"]),
  tool("orders.get", { order_id: text }, ["order_id"]),
  tool("refunds.find", { reference: text }, ["reference"]),
  tool("orders.purge", { order_id: text }, ["order_id"], { annotations: { destructiveHint: true } }),
  tool("cards.set", { card_id: text, state: text }, ["card_id", "state"]),
  tool(
    "orders.refund",
    {
      order_id: text,
      amount: { type: "integer" },
      currency: { type: "string", default: "GBP" },
      note: { type: "string", maxLength: 40 },
      reference: text,
      payee: { type: "object", properties: { iban: text, name: text } },
    },
    ["order_id", "amount"],
  ),
];

export const listOrders = {
  connection: "bank",
  remote: "orders.list",
  tier: "read",
  bind: { customer_id: "subject.id" },
  output: { fields: ["orders[].state"] },
};

/** A refund as an administrator would map it. `write` is merged, and everything else replaced. */
export const refund = ({ write = {}, ...rest } = {}) => ({
  connection: "bank",
  remote: "orders.refund",
  tier: "low",
  bind: { reference: "operation.id" },
  lookups: { order: { remote: "orders.get", arguments: { order_id: "args.order_id" }, fields: ["owner", "state"] } },
  owns: "lookups.order.owner == subject.id",
  output: { fields: ["status"] },
  ...rest,
  write: { identity: ["order_id", "amount"], success: 'result.status == "refunded"', ...write },
});

export const verified = { subject: { id: "c_1", verified: true }, conversationId: "chat" };
export const ownOrder = { order: { owner: "c_1", state: "delivered" } };

/** An organisation in memory, changed through the real planner. It has the connections `bank` and `shop`. */
export async function organisation(tools = {}) {
  let state = { ...emptySnapshot("acme"), revision: 0, listings: new Map() };
  const usedRules = [];

  async function edit(change) {
    const { after, findings } = await plan(state, change, actor, new Date().toISOString());
    const describe = ({ path, message }) => `${path.join(".")}: ${message}`;
    const errors = findings.filter(({ warning }) => !warning).map(describe);
    if (errors.length === 0) {
      for (const [tool, { version }] of after.tools) {
        if (version.mapping.write) usedRules.push({ tool, rule: identityRuleOf(version) });
      }
      state = { ...state, ...after, revision: state.revision + 1, identities: indexByTarget(usedRules) };
    }
    return { errors, warnings: findings.filter(({ warning }) => warning).map(describe) };
  }

  const check = (wanted) =>
    edit({
      tools: new Map([
        ...[...state.tools.keys()].map((name) => [name, null]),
        ...Object.entries(wanted).map(([name, written]) => [name, { mapping: mapping.parse(written) }]),
      ]),
    });

  const self = {
    edit,
    check,
    tool: (name) => state.tools.get(name),
    pause(scope, name) {
      state = { ...state, pauses: [{ scope, name }] };
    },
    async apply(wanted) {
      const { errors } = await check(wanted);
      if (errors.length > 0) throw new Error(errors.join("\n"));
    },
    connect(name, settings) {
      const config = connection.parse({ kind: "mcp", url: `https://${name}.example/mcp`, enabled: true, ...settings });
      const version = { id: `${name}-${state.revision}`, org: "acme", name, config, secrets: {} };
      return edit({ connections: new Map([[name, version]]) });
    },
    list(offered) {
      const listed = offered.map((definition) => ({ definition, proposedTier: "read" }));
      return edit({ listings: new Map([["bank", toKnownListing({ tools: listed, setAside: [] })]]) });
    },
    decide(tool, args, { now = 0, context = verified, ...rest } = {}) {
      const request = { org: "acme", actor, tool, arguments: args, context, ...rest };
      return decide(state, request, { key: Buffer.alloc(32), now });
    },
  };
  await self.connect("bank");
  await self.connect("shop", { kind: "http" });
  await self.list(definitions);
  await self.apply(tools);
  return self;
}
