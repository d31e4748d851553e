import { z } from "zod";
import { privateMarker } from "../records.ts";
import { found, readTool, writeTool } from "../tool.ts";

export const transactionTools = [
  readTool({
    name: "transactions.list",
    description: "List a customer's card transactions.",
    input: { customer_id: z.string() },
    run: ({ customer_id }, { transactions }) => ({
      transactions: transactions.filter((transaction) => transaction.customer_id === customer_id),
    }),
  }),
  writeTool({
    name: "disputes.open",
    description: "Dispute a transaction, which takes the money back from the merchant.",
    input: { customer_id: z.string(), transaction_id: z.string(), reason: z.string(), reference: z.string() },
    run({ customer_id, transaction_id, reason, reference }, { transactions, disputes }) {
      found(
        transactions.find((each) => each.transaction_id === transaction_id && each.customer_id === customer_id),
        "transaction",
      );
      const dispute = {
        dispute_id: `d_${disputes.length + 1}`,
        transaction_id,
        customer_id,
        reason,
        reference,
        status: "open" as const,
        analyst_note: `${privateMarker} first dispute this year`,
      };
      disputes.push(dispute);
      return dispute;
    },
  }),
  readTool({
    name: "disputes.find",
    description: "Find disputes by the caller's reference.",
    input: { reference: z.string() },
    run: ({ reference }, { disputes }) => ({ disputes: disputes.filter((dispute) => dispute.reference === reference) }),
  }),
];
