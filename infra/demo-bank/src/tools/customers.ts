import { z } from "zod";
import { readTool, writeTool } from "../tool.ts";

export const customerTools = [
  readTool({
    name: "customers.find",
    description: "Find a customer by email address.",
    input: { email: z.string() },
    run: ({ email }, { customers }) => ({ customers: customers.filter((customer) => customer.email === email) }),
  }),
  writeTool({
    name: "support.transfer",
    description: "Hand the conversation to a person.",
    input: { summary: z.string().describe("What the customer needs"), conversation_id: z.string().optional() },
    run({ summary }, { transfers }) {
      const transfer = { transfer_id: `s_${transfers.length + 1}`, summary };
      transfers.push(transfer);
      return { ...transfer, status: "queued" };
    },
  }),
];
