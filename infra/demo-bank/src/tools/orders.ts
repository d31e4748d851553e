import { z } from "zod";
import { privateMarker, type Records } from "../records.ts";
import { found, Refusal, readTool, writeTool } from "../tool.ts";

const order_id = z.string().describe("The order, as listed");

const orderOf = ({ orders }: Records, id: string) =>
  found(
    orders.find((order) => order.order_id === id),
    "order",
  );

export const orderTools = [
  readTool({
    name: "orders.list",
    description: "List a customer's orders.",
    input: { customer_id: z.string() },
    run: ({ customer_id }, { orders }) => ({ orders: orders.filter((order) => order.customer_id === customer_id) }),
  }),
  readTool({
    name: "orders.get",
    description: "Get one order.",
    input: { order_id },
    run: (args, records) => orderOf(records, args.order_id),
  }),
  writeTool({
    name: "orders.refund",
    description: "Refund an amount of an order to the card that paid for it.",
    input: {
      order_id,
      amount_minor: z.int().describe("In pence"),
      reference: z.string().describe("The caller's own reference, stored with the refund"),
      note: z.string().optional(),
    },
    run({ order_id, amount_minor, reference }, records) {
      const order = orderOf(records, order_id);
      const left = order.state === "delivered" ? order.total_minor - order.refunded_minor : 0;
      if (amount_minor <= 0 || amount_minor > left) throw new Refusal("That amount of the order is not refundable");
      order.refunded_minor += amount_minor;
      const refund = {
        refund_id: `r_${records.refunds.length + 1}`,
        order_id,
        amount_minor,
        reference,
        status: "refunded" as const,
        ledger_account: `${privateMarker} 00-00-00 12345678`,
      };
      records.refunds.push(refund);
      return refund;
    },
  }),
  readTool({
    name: "refunds.find",
    description: "Find refunds by the caller's reference.",
    input: { reference: z.string() },
    run: ({ reference }, { refunds }) => ({ refunds: refunds.filter((refund) => refund.reference === reference) }),
  }),
];
